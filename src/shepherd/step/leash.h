/// The socket between a shepherd and one of its runners.
#pragma once

#include <optional>
#include <utility>

#include "base/fd.h"
#include "model/usage.h"

namespace berth {

/// An order to end a step's tasks.
struct Halt {
    JobState why = JobState::Cancelled;
    bool at_once = false;  // Otherwise SIGTERM, and SIGKILL after KillWait.
};

JobState outcome_of(Halt halt);

/// It travels as its bytes, since a runner is a fork of its shepherd.
struct Tug {
    enum class Kind : std::uint8_t {
        Halt,
        Signal,
        Srun,   // Comes with srun's connection.
        Usage,  // Comes with sstat's.
    };
    Kind kind = Kind::Halt;
    Halt halt;
    int signal = 0;
};

/// Never blocks, so that a runner which hangs cannot hold up its shepherd.
class Leash {
public:
    /// The shepherd's end, and the socket for the runner's.
    static Result<std::pair<Leash, Fd>> make();
    explicit Leash(Fd socket) : socket_{std::move(socket)} {}

    int descriptor() const { return socket_.get(); }

    bool send(Tug tug, int connection = -1) const;
    std::optional<std::pair<Tug, Fd>> receive() const;

    /// A runner leaves one before it exits.
    void leave_last_word(const Ending& ending) const;
    std::optional<Ending> last_word() const;

private:
    Fd socket_;
};

}  // namespace berth
