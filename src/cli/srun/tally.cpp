#include "cli/srun/tally.h"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

namespace berth::cli::srun {
namespace {

/// "task 4" or "tasks 0-2,4,6". Unlike an array's tasks, these have no strides.
std::string name_tasks(const IndexSet& tasks) {
    const std::vector<std::uint32_t> ranks = tasks.to_vector();
    std::string text = ranks.size() == 1 ? "task " : "tasks ";
    for (std::size_t first = 0, last = 0; first < ranks.size(); first = ++last) {
        while (last + 1 < ranks.size() && ranks[last + 1] == ranks[last] + 1) ++last;
        text += fmt::format("{}{}", first == 0 ? "" : ",", ranks[first]);
        if (last > first) text += fmt::format("-{}", ranks[last]);
    }
    return text;
}

std::string cause_of(const TaskEnd& end) {
    if (end.is_out_of_memory) return "Out Of Memory";
    if (end.exit.signal != 0) return ::strsignal(static_cast<int>(end.exit.signal));
    return fmt::format("Exited with exit code {}", end.exit.code);
}

}  // namespace

void Tally::add(TaskEnd end) {
    running_ = running_ - end.ranks;
    IndexSet& ended = end.is_failure() ? failed_ : exited_;
    ended = ended | end.ranks;
    if (!end.is_failure()) return;

    if (std::pair{end.exit.signal, end.exit.code} > std::pair{worst_.signal, worst_.code}) worst_ = end.exit;
    is_out_of_memory_ = is_out_of_memory_ || end.is_out_of_memory;
    const auto alike = std::ranges::find_if(unreported_, [&](const TaskEnd& other) {
        return other.node == end.node && other.exit == end.exit && other.is_out_of_memory == end.is_out_of_memory;
    });
    if (alike == unreported_.end()) {
        unreported_.push_back(std::move(end));
    } else {
        alike->ranks = alike->ranks | end.ranks;
    }
}

std::vector<std::string> Tally::take_failures() {
    std::vector<std::string> lines;
    for (const TaskEnd& end : std::exchange(unreported_, {}))
        lines.push_back(fmt::format("{}: {}: {}", end.node, name_tasks(end.ranks), cause_of(end)));
    return lines;
}

std::vector<std::string> Tally::states() const {
    std::vector<std::string> lines;
    const auto describe = [&](const IndexSet& tasks, std::string_view state) {
        if (!tasks.empty()) lines.push_back(fmt::format("{}: {}", name_tasks(tasks), state));
    };
    describe(running_, "running");
    describe(exited_, "exited");
    describe(failed_, "exited abnormally");
    return lines;
}

int Tally::status() const { return is_out_of_memory_ ? 1 : static_cast<int>(worst_.status()); }

}  // namespace berth::cli::srun
