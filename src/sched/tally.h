/// Whether some of a set of nodes can hold a job between them, known as nodes come and go.
#pragma once

#include <cstdint>
#include <functional>
#include <map>

#include "sched/node_fit.h"

namespace berth {

/// What is still to be found for a job.
struct Want {
    std::int64_t min_nodes = 0;
    std::int64_t max_nodes = 0;
    Portion portion;

    static Want all_of(const Shape& shape) {
        return {shape.min_nodes, shape.max_nodes, {shape.pooled_gpus, shape.tasks}};
    }

    /// Counts `nodes` more as found, each with `room`.
    void found(Portion room, std::int64_t nodes = 1) {
        min_nodes -= nodes;
        max_nodes -= nodes;
        portion.gpus -= room.gpus * nodes;
        portion.tasks -= room.tasks * nodes;
    }

    bool is_met() const { return min_nodes <= 0 && max_nodes >= 0 && portion.gpus <= 0 && portion.tasks <= 0; }
};

class Tally {
public:
    void add(Portion room) {
        if (room.tasks > 0) ++nodes_by_room_[room];
    }
    void remove(Portion room) {
        if (room.tasks > 0 && --nodes_by_room_[room] == 0) nodes_by_room_.erase(room);
    }

    /// Whether the roomiest nodes, as many as may be taken, have enough.
    bool covers(Want want) const {
        for (const auto& [room, nodes] : nodes_by_room_) {
            if (want.max_nodes <= 0) break;
            want.found(room, std::min(nodes, want.max_nodes));
        }
        return want.is_met();
    }

private:
    std::map<Portion, std::int64_t, std::greater<>> nodes_by_room_;
};

}  // namespace berth
