/// The jobs that a replay leaves out, counted by reason.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace berth::sim {

class Dropped {
public:
    struct Tally {
        std::uint64_t jobs = 0;
        std::int64_t first_job = 0;  // By the trace's number.
        std::string detail;          // Of that job, if there is more to say.
    };
    using Tallies = std::map<std::string, Tally, std::less<>>;

    void add(std::string_view reason, std::int64_t job, std::string_view detail = {});

    const Tallies& by_reason() const { return tallies_; }
    std::uint64_t total() const;

private:
    Tallies tallies_;
};

}  // namespace berth::sim
