/// The line on standard error that shows how a replay is getting on. Only a terminal gets it.
#pragma once

#include <chrono>
#include <cstddef>
#include <string>

namespace berth::sim {

class Progress {
public:
    Progress(std::string label, std::size_t jobs);
    Progress(const Progress&) = delete;
    /// Wipes the line.
    ~Progress();

    void show(std::size_t done);

private:
    std::string label_;
    std::size_t jobs_;
    bool is_watched_;
    std::chrono::steady_clock::time_point next_draw_;
};

}  // namespace berth::sim
