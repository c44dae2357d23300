#include "sim/submitter.h"

#include <set>

#include "api/convert.h"
#include "base/text.h"

namespace berth::sim {
namespace {

/// So that no user of a trace is root.
constexpr std::uint32_t first_uid = 1000;

proto::JobRequest& job_in(proto::Request& request) {
    return *request.mutable_submit()->mutable_submission()->mutable_request();
}

/// Slurm's accounting has types in lower case, and a request must spell them as the nodes do.
void respell_gpu_type(std::string& gpus, const std::set<std::string>& types) {
    for (const std::string& type : types) {
        if (gpus.starts_with(type + ':')) return;
    }
    for (const std::string& type : types) {
        if (starts_with_ignoring_case(gpus, type + ':')) gpus.replace(0, type.size(), type);
    }
}

}  // namespace

Submitter::Submitter(const Trace& trace, const Machine& machine) : trace_{trace}, is_pool_{machine.is_pool()} {
    if (is_pool_) {
        job_in(plain_).mutable_resources()->set_max_nodes(1);
        return;
    }
    std::set<std::string> types;
    for (const Node& node : machine.site.nodes) {
        for (const NodeGres& each : node.gres) types.insert(each.gres.type);
    }
    for (JobRequest request : trace.requests) {
        respell_gpu_type(request.resources.gpus, types);
        encode(request, job_in(detailed_.emplace_back()));
    }
}

void Submitter::describe(const TraceJob& job, proto::Relayed& relayed) {
    proto::Identity& caller = *relayed.mutable_caller();
    caller.set_uid(first_uid + std::to_underlying(job.user));
    caller.set_gid(caller.uid());
    caller.set_user(trace_[job.user]);

    const bool is_plain = is_pool_ || !job.request;
    proto::Request& request = is_plain ? plain_ : detailed_[std::to_underlying(*job.request)];
    proto::JobRequest& asked = job_in(request);
    if (is_plain) asked.mutable_resources()->set_tasks(job.processors);
    asked.set_account(trace_[job.account]);
    asked.clear_time_limit();
    if (job.limit || is_pool_) asked.set_time_limit(job.limit.value_or(job.run).count());
    request.SerializeToString(relayed.mutable_request());
}

}  // namespace berth::sim
