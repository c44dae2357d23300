/// How much of each of a node's resources. Which cores and devices is settled only at launch.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "model/node.h"

namespace berth {

/// All that a node without devices has.
struct PlainAmounts {
    std::int64_t cpus = 0;
    Mebibytes memory;

    bool operator==(const PlainAmounts&) const = default;

    PlainAmounts& operator+=(PlainAmounts other) {
        cpus += other.cpus;
        memory += other.memory;
        return *this;
    }
};

struct Amounts {
    std::int64_t cpus = 0;
    Mebibytes memory;
    std::array<std::int64_t, max_gres_kinds> gres{};  // In the order of the node's own list.

    bool operator==(const Amounts&) const = default;

    Amounts& operator+=(const Amounts& other) {
        cpus += other.cpus;
        memory += other.memory;
        for (std::size_t kind = 0; kind < gres.size(); ++kind) gres[kind] += other.gres[kind];
        return *this;
    }

    Amounts operator-() const {
        Amounts negative{-cpus, memory * -1};
        for (std::size_t kind = 0; kind < gres.size(); ++kind) negative.gres[kind] = -gres[kind];
        return negative;
    }
};

/// Lowers each part of `least` that `other` has less of.
inline void keep_least(Amounts& least, const Amounts& other) {
    least.cpus = std::min(least.cpus, other.cpus);
    least.memory = std::min(least.memory, other.memory);
    for (std::size_t kind = 0; kind < least.gres.size(); ++kind) {
        least.gres[kind] = std::min(least.gres[kind], other.gres[kind]);
    }
}

inline void keep_least(PlainAmounts& least, PlainAmounts other) {
    least = {std::min(least.cpus, other.cpus), std::min(least.memory, other.memory)};
}

inline void keep_least(std::int64_t& least, std::int64_t other) { least = std::min(least, other); }

}  // namespace berth
