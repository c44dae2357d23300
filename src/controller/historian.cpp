#include "controller/historian.h"

#include "net/log.h"

namespace berth {
namespace {

proto::Reply store_failure(const Error& error) {
    log::error(error.message);
    return refusal_reply({Denial::StoreFailed, error.message});
}

Result<Pasts> read_pasts(Archive& archive, const Recall& recall) {
    Pasts pasts;
    for (const JobRef& ref : recall.refs) pasts[to_string(ref)] = BERTH_TRY(archive.recall(ref, recall.keep));
    return pasts;
}

proto::Reply read_chunk(Archive& archive, const HistoryQuery& query, Bookmark& bookmark) {
    const auto jobs = archive.next_page(query, bookmark);
    if (!jobs) return store_failure(jobs.error());
    proto::Reply reply;
    JobsEncoder encoder{*reply.mutable_jobs(), query.projection};
    for (const Job& job : *jobs) encoder.add(job);
    reply.set_more(!bookmark.is_at_end());
    return reply;
}

}  // namespace

void Historian::recall(Recall recall) {
    const Channel channel = recall.channel;
    reader_.run([this, recall = std::move(recall)] { return read_pasts(archive_, recall); },
                [this, channel](Result<Pasts> pasts) {
                    if (pasts) return handlers_.tell_cluster(Recalled{channel, std::move(*pasts)});
                    handlers_.send(answer(channel, store_failure(pasts.error())));
                    AgentSpoke over{channel.agent};
                    over.message.set_caller_gone(channel.number);
                    handlers_.tell_cluster(std::move(over));
                });
}

void Historian::list(Channel channel, HistoryQuery query) {
    read_on(channel, streams_[channel] = {std::make_shared<HistoryQuery>(std::move(query))});
}

void Historian::chunk_delivered(Channel channel) {
    const auto stream = streams_.find(channel);
    if (stream == streams_.end()) return;
    ++stream->second.credit;
    read_on(channel, stream->second);
}

void Historian::sum(Channel channel, UsageSum sum) {
    sums_.insert(channel);
    sum_on(channel, std::make_shared<std::pair<UsageSum, Bookmark>>(std::move(sum), Bookmark{}));
}

// A page at a time, so that other readers get their turns.
void Historian::sum_on(Channel channel, const std::shared_ptr<std::pair<UsageSum, Bookmark>>& progress) {
    reader_.run([this, progress] { return archive_.sum_page(progress->first, progress->second); },
                [this, channel, progress](const Result<std::optional<UsageReport>>& report) {
                    if (!sums_.contains(channel)) return;
                    if (report && !*report) return sum_on(channel, progress);
                    proto::Reply reply = report ? proto::Reply{} : store_failure(report.error());
                    if (report) encode(**report, *reply.mutable_usage());
                    handlers_.send(answer(channel, reply));
                    abandon(channel);
                });
}

void Historian::abandon(Channel channel) {
    streams_.erase(channel);
    sums_.erase(channel);
}

void Historian::abandon_all(AgentId agent) {
    std::erase_if(sums_, [&](Channel channel) { return channel.agent == agent; });
    std::erase_if(streams_, [&](const auto& stream) { return stream.first.agent == agent; });
}

void Historian::read_on(Channel channel, Stream& stream) {
    if (stream.is_reading || stream.credit == 0) return;
    stream.is_reading = true;
    --stream.credit;
    reader_.run(
        [this, channel, query = stream.query, bookmark = std::move(stream.bookmark)]() mutable {
            Outgoing chunk = answer(channel, read_chunk(archive_, *query, bookmark));
            return std::pair{std::move(chunk), std::move(bookmark)};
        },
        [this, channel](std::pair<Outgoing, Bookmark> read) {
            const auto open = streams_.find(channel);
            if (open == streams_.end()) return;
            handlers_.send(read.first);
            if (!read.first.message.answer().more()) return abandon(channel);
            open->second.bookmark = std::move(read.second);
            open->second.is_reading = false;
            read_on(channel, open->second);
        });
}

}  // namespace berth
