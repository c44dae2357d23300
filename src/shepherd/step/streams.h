/// The standard streams of a step's tasks on one node: to and from srun, files or a terminal.
#pragma once

#include <poll.h>

#include <array>
#include <map>
#include <span>
#include <vector>

#include "api/link.h"
#include "proto/tasks.pb.h"
#include "shepherd/step/lines.h"
#include "syntax/file_pattern.h"

namespace berth {

class Streams {
public:
    /// What a task gets as its 0, 1 and 2.
    using Ends = std::array<Fd, 3>;

    /// `tasks` counts those of the whole step.
    Streams(const proto::StartTasks& start, PatternValues values, std::uint32_t tasks, Link& srun)
        : start_{start}, values_{values}, tasks_{tasks}, srun_{srun} {}

    Result<Ends> open(std::uint32_t rank);
    bool has_terminal(std::uint32_t rank) const { return start_.has_terminal() && rank == 0; }

    /// Adds to `sources`, which `serve` is then given from there on. While srun lags, tasks are left to block.
    void watch(std::vector<pollfd>& sources) const;
    void serve(std::span<const pollfd> sources);

    void take_input(std::string bytes);
    void resize(const proto::Window& window) const;

    /// Passes on what a task has left in its pipes. They stay open if its children have them.
    void drain(std::uint32_t rank);
    void close();

    /// Adds a line to the standard error of the node's first task.
    void complain(std::string_view line);

private:
    struct Outlet {
        std::uint32_t rank = 0;
        Fd pipe;
        Lines lines;
        bool is_error = false;
        const Fd* file = nullptr;  // Null for srun.
    };
    struct Inlet {
        Fd pipe;
        std::size_t written = 0;  // Of `input_`.
    };

    Result<Ends> open_terminal();
    Result<Fd> open_input(std::uint32_t rank);
    Result<Fd> open_output(std::uint32_t rank, const proto::Route& route, bool is_error);
    Result<const Fd*> file_for(std::uint32_t rank, const proto::Route& route);
    std::size_t read_from(Outlet& outlet);
    void pass_on(std::string bytes, bool is_error, const Fd* file);
    void feed();

    const proto::StartTasks& start_;
    PatternValues values_;
    std::uint32_t tasks_;
    Link& srun_;

    std::map<std::string, Fd> files_;
    std::optional<const Fd*> first_error_file_;
    std::vector<Outlet> outlets_;
    std::vector<Inlet> inlets_;
    std::string input_;  // What srun has sent, until every task has been given it.
    Fd terminal_;
};

}  // namespace berth
