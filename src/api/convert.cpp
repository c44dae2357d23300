#include "api/convert.h"

#include "api/field_copy.h"
#include "api/framing.h"

namespace berth {

// clang-format off
BERTH_CONVERT(Gres, name, type, count)
BERTH_CONVERT(Licence, name, count)
BERTH_CONVERT(Quantity, name, amount)
BERTH_CONVERT(NodeGres, gres, numbered, files)
BERTH_CONVERT(GresUse, gres, numbers)
BERTH_CONVERT(NodeCondition, down, drain, reason, reason_user, reason_time, comment, outage, found_features)
BERTH_CONVERT(Node, name, hostname, address, cpus, boards, sockets, cores_per_socket, threads_per_core, memory,
              system_memory, tmp_disk, weight, features, gres, condition, only_transfers)
BERTH_CONVERT(HostReport, architecture, operating_system, booted, agent_started, load_percent, free_memory)
BERTH_CONVERT(NodeStatus, node, report, allocated_cpus, allocated_memory, allocated_gres, completing, reserved,
              maintenance, last_busy)
BERTH_CONVERT(JobDefaults, memory_per_cpu, memory_per_node, memory_per_gpu, cpus_per_gpu, max_memory_per_cpu,
              max_memory_per_node)
BERTH_CONVERT(Partition, name, nodes, state, is_default, hidden, exclusive, least_loaded_nodes, allow_groups,
              allow_accounts, deny_accounts, allow_qos, deny_qos, root_only, disable_root_jobs, max_time, default_time,
              over_time_limit, min_nodes, max_nodes, defaults, priority_tier, priority_factor, preempt_mode, grace_time,
              qos, billing, billing_weights, requires_reservation)
BERTH_CONVERT(Containment, cores, memory, swap, devices, memory_percent, swap_percent, least_memory)
BERTH_CONVERT(NodeRules, containment, bind_tasks, sample_interval, prolog, epilog, program_timeout, task_prolog,
              task_epilog, health_check, health_interval, health_scope, required_paths)
BERTH_CONVERT(StepDefaults, mpi, kill_on_bad_exit, wait_time)
BERTH_CONVERT(Setting, key, value)
BERTH_CONVERT(Switch, name, level, link_speed, switches, nodes)
BERTH_CONVERT(AppType, name, about, kind, command, image, partition, qos, constraint, cpus, memory, gpus, gpu_model,
              time_limit, max_time)
BERTH_CONVERT(PortalRules, address, port, url, apps_url, certificate, key, pam_service, proxy_socket, proxy_group,
              proxy_header, min_uid, disks, quota_program, module_paths, apps)
BERTH_CONVERT(ResourceRequest, min_nodes, max_nodes, tasks, tasks_per_node, tasks_per_socket, tasks_per_core,
              tasks_per_gpu, cpus_per_task, cpus_per_gpu, min_cpus_per_node, sockets_per_node, cores_per_socket,
              threads_per_core, memory_per_node, memory_per_cpu, memory_per_gpu, tmp_disk, gres, gpus, gpus_per_node,
              gpus_per_socket, gpus_per_task, licences, constraint, prefer, required_nodes, excluded_nodes, exclusive,
              contiguous, overcommit, spread, use_min_nodes)
BERTH_CONVERT(Copy, source, destination, kib_per_second)
BERTH_CONVERT(TransferProgress, phase, copy, failures, percent, bytes)
BERTH_CONVERT(JobFiles, work_dir, input, output, error, append, command, submit_dir, submit_line, copies)
BERTH_CONVERT(WarningSignal, number, lead, batch_shell)
BERTH_CONVERT(JobRequest, name, partitions, account, qos, reservation, wckey, comment, mail_user, mail_types,
              batch_constraint, resources, time_limit, min_time, begin, deadline, nice, requeue,
              cancel_on_invalid_dependency, survive_node_failure, warning, kind, max_switches, switch_wait, app)
BERTH_CONVERT(ProcessLimit, resource, value)
BERTH_CONVERT(Payload, script, environment, arguments, login_environment, umask, limits)
BERTH_CONVERT(Submission, request, files, payload, array, dependency, hold, priority, stage_in, stage_out)
BERTH_CONVERT(Identity, uid, gid, user, group, group_ids, group_names, home, shell, host)
BERTH_CONVERT(Tres, nodes, cpus, memory, gres, licences, billing)
BERTH_CONVERT(Demand, least, tasks, cpus_per_node, memory_per_cpu, memory_per_node)
BERTH_CONVERT(JobSpec, request, owner, demand)
BERTH_CONVERT(ArrayPart, array, task, range, throttle, count, min, max, step)
BERTH_CONVERT(Condition, kind, job, task, delay, due, whole_array, failed)
BERTH_CONVERT(Dependency, conditions, any)
BERTH_CONVERT(NodeShare, node, tasks, cpus, memory, gres)
BERTH_CONVERT(ExitStatus, code, signal)
BERTH_CONVERT(Usage, user_cpu, system_cpu, max_rss_kib, max_rss_task, max_rss_node, total_rss_kib)
BERTH_CONVERT(MemoryKill, node, peak, limit)
BERTH_CONVERT(Ending, time, outcome, exit, cancelled_by, explanation, usage, memory_kill)
BERTH_CONVERT(StepRequest, name, resources, exact, overlap, relative, distribution, plane_size, pack, time_limit,
              submit_line)
BERTH_CONVERT(StepShare, node, ranks, cpus, memory, gres, is_done)
BERTH_CONVERT(Step, id, key, name, state, started, time_limit, shares, node_list, held, tasks, cpus_per_task,
              distribution, overlap, source_host, submit_line, ending)
BERTH_CONVERT(Deployment, host, spool, is_done)
BERTH_CONVERT(Charge, association, qos, partition_qos, factor)
BERTH_CONVERT(Preemption, time, by, requeues)
BERTH_CONVERT(PriorityFactors, partition, priority, age, association, fair_share, size, partition_factor, qos, tres,
              quickness)
BERTH_CONVERT(Priorities, by_partition)
BERTH_CONVERT(Run, started, partition, shares, node_list, batch_host, held, tasks, memory_per_cpu, memory_per_node,
              backfilled, suspended_since, suspended_for, charge, reservation, cutoff, preemption, reminded,
              deployments, steps)
BERTH_CONVERT(Forecast, start, node_list)
BERTH_CONVERT(Staging, job, in, out, is_free, doom)
BERTH_CONVERT(Job, id, state, reason, hold, priority_is_fixed, priority, restarts, submitted, eligible, time_limit,
              accruing, array, dependency, forecast, priorities, run, ending, staging, likely_run, patience)
BERTH_CONVERT(JobRef, id, tasks, step)
BERTH_CONVERT(Refusal, denial, hint, preamble)
// clang-format on

namespace {

template <class Part>
using MessageOf = std::conditional_t<std::is_same_v<Part, JobSpec>, proto::JobSpec, proto::JobFiles>;

/// A message that is used again keeps the room of its strings, and so is filled several times faster.
template <class Part>
MessageOf<Part>& scratch_message() {
    thread_local MessageOf<Part> message;
    message.Clear();
    return message;
}

template <class Part>
class MessageUnpacker final : public Unpacker<Part> {
public:
    Part unpack(const Packed<Part>& packed) override {
        MessageOf<Part>& message = scratch_message<Part>();
        return parse_message(packed.bytes(), message) ? decoded<Part>(message) : Part{};
    }
};

template <class Part>
std::vector<Packed<Part>> packed_parts(const google::protobuf::RepeatedPtrField<std::string>& messages) {
    std::vector<Packed<Part>> parts;
    parts.reserve(messages.size());
    for (const std::string& bytes : messages) parts.emplace_back(bytes, unpacker<Part>());
    return parts;
}

}  // namespace

template <class Part>
Unpacker<Part>& unpacker() {
    static MessageUnpacker<Part> stateless;
    return stateless;
}

template <class Part>
Packed<Part> pack(Part part) {
    MessageOf<Part>& message = scratch_message<Part>();
    encode(part, message);
    return {message.SerializeAsString(), unpacker<Part>(), std::move(part)};
}

template Unpacker<JobSpec>& unpacker();
template Unpacker<JobFiles>& unpacker();
template Packed<JobSpec> pack(JobSpec);
template Packed<JobFiles> pack(JobFiles);

std::uint32_t JobsEncoder::place_of(std::string_view part, Places& places,
                                    google::protobuf::RepeatedPtrField<std::string>& parts) {
    // Neighbours are mostly alike, and to compare is quicker than to hash.
    if (!parts.empty() && *parts.rbegin() == part) return static_cast<std::uint32_t>(parts.size() - 1);
    const auto [place, is_new] = places.try_emplace(part, parts.size());
    if (is_new) {
        parts.Add()->assign(part);
        bulk_ += part.size();
    }
    return place->second;
}

proto::Job& JobsEncoder::add(const Job& job) {
    proto::Job& row = *message_.add_jobs();
    encode(job, row);
    row.set_spec(place_of(job.spec.bytes(), specs_, *message_.mutable_specs()));
    if (projection_.files) row.set_files(place_of(job.files.bytes(), files_, *message_.mutable_files()));
    if (job.run && !projection_.shares) row.mutable_run()->clear_shares();
    if (job.run) row.mutable_run()->clear_deployments();
    if (job.run && !projection_.steps) row.mutable_run()->clear_steps();
    if (job.run || job.dependency || job.is_range()) bulk_ += row.ByteSizeLong();
    return row;
}

void decode_jobs(const proto::Jobs& message, std::vector<Job>& jobs) {
    const auto specs = packed_parts<JobSpec>(message.specs());
    const auto files = packed_parts<JobFiles>(message.files());
    const Packed<JobFiles> blank{"", unpacker<JobFiles>()};
    for (const proto::Job& row : message.jobs()) {
        Job& job = jobs.emplace_back();
        decode(row, job);
        job.spec = specs.at(row.spec());
        job.files = row.has_files() ? files.at(row.files()) : blank;
    }
}

proto::Reply refusal_reply(const Refusal& refusal) {
    proto::Reply reply;
    encode(refusal, *reply.mutable_refusal());
    return reply;
}

}  // namespace berth
