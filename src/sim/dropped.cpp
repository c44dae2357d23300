#include "sim/dropped.h"

namespace berth::sim {

void Dropped::add(std::string_view reason, std::int64_t job, std::string_view detail) {
    auto tally = tallies_.find(reason);
    if (tally == tallies_.end()) tally = tallies_.emplace(reason, Tally{0, job, std::string{detail}}).first;
    ++tally->second.jobs;
}

std::uint64_t Dropped::total() const {
    std::uint64_t total = 0;
    for (const auto& [reason, tally] : tallies_) total += tally.jobs;
    return total;
}

}  // namespace berth::sim
