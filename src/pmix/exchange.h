/// How the PMIx servers of a step's nodes share their tasks' data. It knows neither the library nor a socket.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "proto/pmix.pb.h"
#include "syntax/index_set.h"

namespace berth {

class Exchange {
public:
    /// Gets a PMIx status, which is zero for success, and the data.
    using Reply = std::function<void(int, std::string)>;
    using Send = std::function<void(const proto::Post&)>;
    /// Replies once a task of this node has published its data.
    using LookUp = std::function<void(std::uint32_t rank, Reply)>;

    /// `layout` has the ranks of each node, and this one is at `place` in it.
    Exchange(std::vector<IndexSet> layout, std::uint32_t place, Send send, LookUp look_up)
        : layout_{std::move(layout)}, place_{place}, send_{std::move(send)}, look_up_{std::move(look_up)} {}

    /// This node's part of `ranks` has reached a fence. Replies with everyone's data once all of them have.
    void fence(const IndexSet& ranks, std::string data, Reply reply);
    /// Asks the node of `rank`, which must be one of the step's.
    void fetch(std::uint32_t rank, Reply reply);

    void take(const proto::Post& post);

private:
    struct Gathering {
        std::size_t arrivals = 0;
        std::string data;
    };

    std::vector<std::uint32_t> nodes_of(const IndexSet& ranks) const;
    void post(std::uint32_t to, const proto::PmixPost& body);
    void hear(std::uint32_t from, const proto::PmixPost& body);
    void gather(const proto::PmixPost& arrival);

    std::vector<IndexSet> layout_;
    std::uint32_t place_;
    Send send_;
    LookUp look_up_;
    std::map<std::string, Gathering> gatherings_;
    std::multimap<std::string, Reply> fences_;
    std::multimap<std::uint32_t, Reply> questions_;
};

}  // namespace berth
