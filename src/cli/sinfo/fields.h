/// The columns of sinfo.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cli/facts/cluster.h"
#include "cli/names.h"
#include "cli/table/layout.h"

namespace berth::cli::sinfo {

/// Nodes that share a line. A partition with no node to show has a line without any.
struct Line {
    const ClusterStatus* cluster = nullptr;
    const Partition* partition = nullptr;  // The first that gave it a node.
    std::vector<const NodeStatus*> nodes;  // In `host_less` order.
    UserCache* users = nullptr;
};

/// Whether nodes that differ in a column go on different lines.
enum class Splits : std::uint8_t { Always, WhenExact, Never };

struct Field {
    FieldName name;
    Value (*value)(const Line&);
    Splits splits = Splits::Always;
    Value (*sort_value)(const Line&) = nullptr;  // If `value` would give the wrong order.
};

std::span<const Field> fields();

}  // namespace berth::cli::sinfo
