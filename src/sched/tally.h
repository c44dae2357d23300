/// Whether some of a set of nodes can hold a job between them, known as nodes come and go.
#pragma once

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <cstdint>
#include <functional>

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
        if (room.tasks == 0) return;
        const auto place = place_of(room);
        if (place != nodes_by_room_.end() && place->first == room)
            ++place->second;
        else
            nodes_by_room_.emplace(place, room, 1);
    }
    void remove(Portion room) {
        if (room.tasks == 0) return;
        if (const auto place = place_of(room); --place->second == 0) nodes_by_room_.erase(place);
    }

    /// Whether the roomiest nodes, as many as may be taken, have enough. Where GPUs are pooled, those
    /// with the most GPUs are tried and then those with room for the most tasks, but no mix of the two.
    bool covers(const Want& want) const {
        if (covers(want, nodes_by_room_)) return true;
        if (want.portion.gpus <= 0 || want.portion.tasks <= 0) return false;
        Counts by_tasks = nodes_by_room_;
        std::ranges::stable_sort(by_tasks, std::greater{}, [](const auto& each) { return each.first.tasks; });
        return covers(want, by_tasks);
    }

private:
    using Counts = absl::InlinedVector<std::pair<Portion, std::int64_t>, 4>;

    Counts::iterator place_of(Portion room) {
        return std::ranges::lower_bound(nodes_by_room_, room, std::greater{}, &Counts::value_type::first);
    }

    static bool covers(Want want, const Counts& in_order) {
        for (const auto& [room, nodes] : in_order) {
            if (want.max_nodes <= 0) break;
            want.found(room, std::min(nodes, want.max_nodes));
        }
        return want.is_met();
    }

    Counts nodes_by_room_;  // The roomiest first.
};

}  // namespace berth
