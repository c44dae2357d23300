/// What each association and QOS has used. Only those that jobs are charged to have meters: an
/// account's use is its own, which is what its deleted members left, and that of all beneath it.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "model/directory.h"
#include "model/records.h"

namespace berth {

class UsageBook {
public:
    UsageBook() = default;
    explicit UsageBook(std::map<MeterId, Meter> meters) : meters_{std::move(meters)} {}

    /// Use up to `now` has decayed by the earlier rules, if there were any.
    void set_rules(const Decay& decay, const Directory& directory, Time now);

    /// `when` may be a while before `now`.
    void start(const Run& run, Time when, Time now);
    void stop(const Run& run, Time when, Time now);

    Quantities read(MeterId id, Time now) const;
    double billed(std::uint32_t association, Time now) const;
    /// With all beneath it.
    Quantities used_by(const Association& association, const Directory& directory, Time now) const;

    void clear(MeterId id, Time now);
    void clear_all(Time now);
    /// Deletes a meter. What it read is added to `heir`.
    void close(MeterId id, std::optional<MeterId> heir, Time now);

    void collect_touched(std::map<MeterId, std::optional<Meter>>& changes);

private:
    struct Rules {
        Decay decay;
        std::set<std::uint32_t> lasting_qos;

        Decay of(MeterId id) const;
    };

    Meter& touch(MeterId id);

    std::optional<Rules> rules_;
    std::map<MeterId, Meter> meters_;
    std::set<MeterId> touched_;
};

/// What a limit counts of a job: its resources, its billing as a whole number, and itself.
Quantities counted_of(const Tres& tres);

}  // namespace berth
