/// Plays a seed: a minute of work and faults on a small cluster, and then calm until every job has ended.
#pragma once

#include <optional>
#include <string>

#include "faults/world.h"
#include "model/site.h"
#include "store/archive.h"
#include "store/store.h"

namespace berth::faults {

struct Outcome {
    std::optional<std::string> failure;
    std::string trace;
    Tally tally;
};

class Simulation {
public:
    /// One store there serves every seed, since emptying it is quicker than making another.
    explicit Simulation(const std::string& folder);

    Outcome play(std::uint64_t seed, Plant plant = Plant::None);

private:
    void empty_store();

    Site site_;
    Store store_;
    Archive archive_;
    std::unique_ptr<Database> tables_;
};

}  // namespace berth::faults
