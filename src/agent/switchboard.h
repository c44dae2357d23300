/// Joins a command's connection to the shepherd of the job that it asks for, and reads nothing of what then passes.
#pragma once

#include <map>

#include "agent/foreman.h"
#include "net/splice.h"

namespace berth {

inline constexpr std::size_t max_knock_bytes = 1024;

class Switchboard {
public:
    Switchboard(Loop& loop, StateDir dir, const Foreman& foreman)
        : loop_{loop}, dir_{std::move(dir)}, foreman_{foreman} {}

    /// The shepherd decides whether `uid` may attach.
    void put_through(Opened caller, Uid uid, const proto::Attach& attach);

private:
    Loop& loop_;
    StateDir dir_;
    const Foreman& foreman_;
    std::map<std::uint64_t, Splice> splices_;
    std::uint64_t last_splice_ = 0;
};

}  // namespace berth
