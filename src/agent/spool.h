/// The files by which shepherds outlive their agent: for each, a socket that it listens on and a marker.
#pragma once

#include <vector>

#include "api/protocol.h"
#include "api/state_dir.h"
#include "base/fd.h"
#include "proto/agent.pb.h"

namespace berth {

class Spool {
public:
    /// Markers are not synced, so a spool from before the host's last start gets a new name and keeps only its results.
    static Result<Spool> open(const StateDir& dir);

    /// The markers that have an ending, in a spool that no agent will open again.
    static std::vector<proto::Marker> results_in(const StateDir& dir);

    std::uint64_t name() const { return name_; }
    std::vector<Slot> slots() const;

    /// That of the latest controller which has been obeyed.
    Epoch epoch() const;
    Result<> keep(Epoch epoch) const;

    /// Starts a shepherd, and returns a connection to it.
    Result<Fd> hire(Slot slot) const;
    Result<Fd> connect(Slot slot) const;

    /// Kills what a shepherd that has gone has left of its job, and returns its marker, which is empty if it had none.
    proto::Marker bury(Slot slot) const;
    void clear(Slot slot) const;

private:
    explicit Spool(StateDir dir) : dir_{std::move(dir)} {}

    proto::Marker marker(Slot slot) const;

    StateDir dir_;
    std::uint64_t name_ = 0;
};

}  // namespace berth
