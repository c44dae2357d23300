/// Where the tasks' standard streams lead, and srun's own ends of them.
#pragma once

#include <termios.h>

#include <optional>
#include <vector>

#include "base/fd.h"
#include "model/job.h"
#include "proto/tasks.pb.h"
#include "request/job_options.h"

namespace berth::cli::srun {

struct Stream {
    proto::Route route;
    int fd = -1;  // For a route that leads to srun.

    /// Whether any of these tasks has it to or from srun.
    bool is_used_by(const IndexSet& ranks) const;
};

struct Streams {
    Stream input;
    Stream output;
    Stream error;
    bool appends = false;
    std::vector<Fd> files;

    /// A file that all tasks share is opened here. One whose name differs between them is left to their nodes.
    static Result<Streams> open(const JobOptions& options, const Job& job, const Step& step);
};

/// The size of the terminal that is srun's standard input, if it is one.
std::optional<proto::Window> window_size();

/// While it lasts, the terminal passes every key on, and task 0's terminal gives them their meaning.
class RawTerminal {
public:
    RawTerminal();
    RawTerminal(const RawTerminal&) = delete;
    RawTerminal& operator=(const RawTerminal&) = delete;
    ~RawTerminal();

private:
    std::optional<termios> former_;
};

}  // namespace berth::cli::srun
