/// Who a caller is. The name service may hang, so it is asked off the loop.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <vector>

#include "base/ids.h"
#include "net/loop.h"
#include "proto/job.pb.h"

namespace berth {

class Identities {
public:
    using Receiver = std::function<void(const proto::Identity&)>;

    explicit Identities(Loop& loop) : workers_{loop, 4} {}

    /// Calls `receive` at once if the answer is only seconds old. The identity stays where it is, and is kept fresh
    /// there.
    void look_up(Uid uid, Gid gid, Receiver receive);

private:
    struct Entry {
        proto::Identity identity;
        std::chrono::steady_clock::time_point expires;
        std::vector<Receiver> waiting;
    };

    std::map<std::pair<Uid, Gid>, Entry> entries_;
    Workers workers_;
};

}  // namespace berth
