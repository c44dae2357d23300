/// The value of --constraint and --prefer: "(a|b)&c", "[rack1|rack2]", "[gpu*2&big*1]".
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace berth {

/// A test of one node's features.
struct FeatureTest {
    enum class Kind : std::uint8_t { Feature, All, Any };

    Kind kind = Kind::All;  // With no operands, every node passes.
    std::string feature;
    std::vector<FeatureTest> operands;

    bool passes(std::span<const std::string> features) const;
};

/// A test of a job's nodes together.
struct Constraint {
    struct Quota {
        FeatureTest test;
        std::uint32_t nodes = 0;
    };

    FeatureTest each;                       // Every node passes this.
    std::vector<FeatureTest> alternatives;  // "[a|b]": if there are any, all nodes pass the same one.
    std::vector<Quota> quotas;              // "a*2": so many nodes pass. No node counts towards two.

    /// The features that it names, each once, in the order written.
    std::vector<std::string> features;
};

inline constexpr std::size_t max_constraint_depth = 32;
inline constexpr std::size_t max_constraint_length = 8192;

/// Empty text constrains nothing.
Result<Constraint> parse_constraint(std::string_view text);

}  // namespace berth
