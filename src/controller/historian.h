/// Answers from the history, on a thread of its own. A listing is read only as fast as its caller takes it.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "core/cluster.h"
#include "net/loop.h"
#include "store/archive.h"

namespace berth {

class Historian {
public:
    struct Handlers {
        std::function<void(const Outgoing&)> send;
        std::function<void(Event)> tell_cluster;
    };

    Historian(Loop& loop, Archive archive, Handlers handlers)
        : archive_{std::move(archive)}, handlers_{std::move(handlers)}, reader_{loop, 1} {}

    void recall(Recall recall);
    void list(Channel channel, HistoryQuery query);
    void sum(Channel channel, UsageSum sum);

    void chunk_delivered(Channel channel);
    void abandon(Channel channel);
    void abandon_all(AgentId agent);

private:
    struct Stream {
        std::shared_ptr<const HistoryQuery> query;
        Bookmark bookmark;
        int credit = listing_window;
        bool is_reading = false;
    };

    void read_on(Channel channel, Stream& stream);
    void sum_on(Channel channel, const std::shared_ptr<std::pair<UsageSum, Bookmark>>& progress);

    Archive archive_;  // Only the reader touches it.
    Handlers handlers_;
    std::map<Channel, Stream> streams_;
    std::set<Channel> sums_;
    Workers reader_;
};

}  // namespace berth
