#include "sim/waiting_jobs.h"

namespace berth::sim {

std::map<JobId, Reason> waiting_jobs(Cluster& cluster, AgentId agent, Time now) {
    constexpr std::uint64_t channel = 0;
    proto::Request request;
    request.mutable_list_jobs()->set_with_hidden(true);
    AgentSpoke question{agent};
    question.message.mutable_relayed()->set_channel(channel);
    question.message.mutable_relayed()->mutable_caller()->set_user("root");
    question.message.mutable_relayed()->set_request(request.SerializeAsString());
    cluster.apply(now, std::move(question));

    std::map<JobId, Reason> reasons;
    for (bool has_heard = true; std::exchange(has_heard, false);) {
        for (const Outgoing& outgoing : cluster.settle(now).messages) {
            proto::Reply chunk;
            if (!chunk.ParseFromString(outgoing.message.answer().reply()) || !chunk.has_jobs()) continue;
            std::vector<Job> jobs;
            decode_jobs(chunk.jobs(), jobs);
            for (const Job& job : jobs) {
                if (job.state == JobState::Pending) reasons.emplace(job.id, job.reason);
            }
            AgentSpoke receipt{agent};
            receipt.message.set_chunk_delivered(channel);
            cluster.apply(now, std::move(receipt));
            has_heard = true;
        }
    }
    return reasons;
}

}  // namespace berth::sim
