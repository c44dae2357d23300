/// What might hang is left to `berthd` in another process, which the agent only listens to.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "net/loop.h"

namespace berth {

/// Runs one process at a time. Destruction kills it.
class Errand {
public:
    struct Outcome {
        std::string output;
        bool is_overdue = false;
    };

    explicit Errand(Loop& loop) : loop_{loop}, limit_{loop} {}
    ~Errand() { kill(); }

    /// A process that is overdue has been killed, but may be stuck in the kernel for a long time yet.
    bool is_running() const { return output_.has_value(); }

    /// Does nothing while the last one runs, or if the host is short of processes, which it logs.
    void run(std::vector<std::string> arguments, Duration limit, std::function<void(Outcome)> then);

private:
    void read();
    void report(bool is_overdue);
    void kill() const;

    Loop& loop_;
    pid_t process_ = 0;
    std::optional<Watch> output_;
    std::string said_;
    std::function<void(Outcome)> then_;
    Timer limit_;
};

}  // namespace berth
