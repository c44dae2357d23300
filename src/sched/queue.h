/// The jobs that wait for nothing but room, in order of priority.
///
/// They are kept in groups of one shape and time limit, so that whoever learns something of one job
/// can pass over all that are like it. Waiting jobs all age at one rate, so their order needs no
/// upkeep until one reaches the greatest age and moves to a group that has stopped ageing.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <memory_resource>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "sched/priority.h"
#include "sched/shape.h"

namespace berth {

/// One way in which a job may run. It has one for each of its partitions, and two under --prefer.
struct Option {
    std::shared_ptr<const Shape> shape;
    Standing standing;
    Duration limit{};      // The least that it would run with.
    Duration max_limit{};  // More than `limit` only under --time-min.
};

/// A place in the order. The lesser goes first.
struct Rank {
    double score = 0;
    JobId job{};
    std::uint16_t tier = 0;
    std::uint16_t option = 0;

    bool operator==(const Rank&) const = default;
    bool operator<(const Rank& other) const {
        return std::tie(other.tier, other.score, job, option) < std::tie(tier, score, other.job, other.option);
    }
};

class Queue {
public:
    struct Entry {
        Rank rank;
        const Shape* shape = nullptr;
        Duration limit{};
    };

    struct Waiting {
        Time eligible;
        std::pmr::vector<Option> options;
        bool is_aged = false;
    };

    /// What a walk does after an entry.
    enum class Next : std::uint8_t { Entry, Group, Partition, Stop };

    explicit Queue(const Site& site) : policy_{site.priority}, lines_(site.partitions.size()) {}

    void add(JobId job, Time eligible, const std::vector<Option>& options);
    void remove(JobId job);
    const Waiting* find(JobId job) const;
    bool has(const Shape& shape) const { return groups_.contains(&shape); }

    /// Moves to `now`, at which ranks are given from here on. Returns whether any may have changed.
    bool age(Time now);

    Rank rank(JobId job, std::size_t option) const;

    /// The first job of a shape among those with a limit below `too_long`.
    std::optional<Entry> first(const Shape& shape, Duration too_long) const;
    /// The distinct limits of a shape's jobs that are below `too_long`, ascending.
    std::vector<Duration> limits(const Shape& shape, Duration too_long) const;

    /// Visits the entries in order, less those of --prefer. `visit` must leave the queue as it is.
    void walk(const std::function<Next(const Entry&)>& visit) const;

private:
    struct Group {
        const Shape* shape = nullptr;
        Duration limit{};
        bool ages = false;
        std::set<Rank> members;  // An ageing one's score is what it would have been in 1970.
    };
    /// Groups by their first members.
    using Line = std::map<Rank, const Group*>;

    Rank stored_rank(JobId job, const Waiting& waiting, std::size_t option) const;
    Rank comparable(Rank stored, bool ages) const;
    Entry entry_of(const Group& group, const Rank& stored) const;
    void file(JobId job, const Waiting& waiting, bool is_added);

    const PriorityPolicy& policy_;
    Time now_;
    std::pmr::unsynchronized_pool_resource pool_;  // Keeps the jobs side by side, for a listing to walk.
    std::pmr::unordered_map<JobId, Waiting> jobs_{&pool_};
    std::unordered_map<const Shape*, std::map<std::pair<Duration, bool>, Group>> groups_;
    std::vector<std::array<Line, 2>> lines_;  // For each partition, the groups that do not age and those that do.
    std::set<std::pair<Time, JobId>> ageing_;
};

}  // namespace berth
