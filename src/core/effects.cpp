#include "core/effects.h"

#include "api/attempt.h"
#include "api/convert.h"

namespace berth {

void complete_launches(Effects& effects) {
    std::map<Attempt, std::vector<proto::Launch*>> launches;
    for (Outgoing& outgoing : effects.messages) {
        if (!outgoing.message.has_launch()) continue;
        proto::Launch& launch = *outgoing.message.mutable_launch();
        launches[Attempt::from(launch.control().attempt())].push_back(&launch);
    }
    for (const Job& job : effects.changes.jobs) {
        const auto found = launches.extract({job.id, job.restarts});
        if (!found) continue;
        const std::span<proto::Launch* const> all = found.mapped();
        JobsEncoder{*all.front()->mutable_job()}.add(job);
        for (proto::Launch* const other : all.subspan(1)) *other->mutable_job() = all.front()->job();
    }
}

Outgoing answer(Channel channel, const proto::Reply& reply) {
    Outgoing outgoing{channel.agent};
    proto::Answer& message = *outgoing.message.mutable_answer();
    message.set_channel(channel.number);
    message.set_more(reply.more());
    reply.SerializeToString(message.mutable_reply());
    return outgoing;
}

}  // namespace berth
