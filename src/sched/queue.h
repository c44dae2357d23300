/// The jobs that wait for nothing but room, in order of priority.
///
/// They are kept in groups of one shape, time limit and payer, so that whoever learns something of
/// one job can pass over all that are like it. Fair share is an offset of a whole group, and a group
/// that a limit holds is parked out of sight. Waiting jobs all age at one rate, so their order needs
/// no upkeep until one reaches the greatest age and moves to a group that has stopped ageing.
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

#include "sched/breach.h"
#include "sched/priority.h"
#include "sched/shape.h"

namespace berth {

/// One way in which a job may run. It has one for each of its partitions, and two under --prefer.
struct Option {
    std::shared_ptr<const Shape> shape;
    const Payer* payer = nullptr;
    Standing standing;
    Duration limit{};      // The least that it would run with.
    Duration max_limit{};  // More than `limit` only under --time-min.

    Ask ask() const { return {*payer, shape->least, limit}; }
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
        const Payer* payer = nullptr;
        Duration limit{};

        Ask ask() const { return {*payer, shape->least, limit}; }
    };

    struct Waiting {
        Time accruing;
        std::pmr::vector<Option> options;
        bool is_aged = false;
    };

    /// What a walk does after an entry.
    enum class Next : std::uint8_t { Entry, Group, Lane, Stop };

    explicit Queue(const Inventory& inventory) : policy_{inventory.site().priority}, lines_(inventory.lane_count()) {}

    void add(JobId job, Time accruing, const std::vector<Option>& options);
    void remove(JobId job);
    const Waiting* find(JobId job) const;
    bool has(const Shape& shape) const { return buckets_.contains(&shape); }
    bool empty() const { return jobs_.empty(); }

    /// Moves to `now`, at which ranks are given from here on. Returns whether any may have changed.
    bool age(Time now);

    /// Takes up the payers' fair shares as they now are. Returns whether any rank has changed.
    bool reweigh();

    /// Takes the entry's group out of all that follows, until `unpark` finds that the limit lets it through.
    void park(const Entry& entry, const Breach& breach);
    /// Looks at the groups that are parked on `holdings`, or at all. Returns the first of each that is let through.
    std::vector<Entry> unpark(const Holdings* holdings);
    bool has_parked() const { return !parked_.empty(); }
    /// What an option is parked on, as it was when that happened.
    std::optional<Breach> block_of(JobId job, std::size_t option) const;

    Rank rank(JobId job, std::size_t option) const;

    /// The first job of a shape among those with a limit below `too_long`.
    std::optional<Entry> first(const Shape& shape, Duration too_long) const;
    /// The distinct limits of a shape's jobs that are below `too_long`, ascending.
    std::vector<Duration> limits(const Shape& shape, Duration too_long) const;

    /// Visits the entries in order, less those of --prefer. `visit` must leave the queue as it is.
    void walk(const std::function<Next(const Entry&)>& visit) const { merge(lines_, visit); }
    /// The same for those whose payers can preempt.
    void walk_preemptors(const std::function<Next(const Entry&)>& visit) const { merge({&preemptors_, 1}, visit); }

private:
    struct Group;
    /// Groups by their first members.
    using Line = std::map<Rank, const Group*>;
    /// Those that do not age, and those that do.
    using Lines = std::array<Line, 2>;

    struct Bucket;
    struct Group {
        Bucket* bucket = nullptr;
        const Payer* payer = nullptr;
        bool shares = false;
        double bonus = 0;
        std::set<Rank> members;  // Without the bonus. An ageing one's score is what it would have been in 1970.
        std::optional<Breach> block;
    };

    /// The groups that the planner need not tell apart to know whether they fit.
    struct Bucket {
        const Shape* shape = nullptr;
        Duration limit{};
        bool ages = false;
        std::map<std::pair<const Payer*, bool>, Group> groups;
        Line line;
    };

    struct Share {
        double bonus = 0;
        std::set<Group*> groups;
    };

    const Group& group_of(JobId job, std::size_t option) const;
    Rank stored_rank(JobId job, const Waiting& waiting, std::size_t option) const;
    Entry entry_of(const Group& group, Rank stored) const;
    void file(JobId job, const Waiting& waiting, bool is_added);
    Group& open_group(const Option& option, bool ages);
    void close_group(Group& group);
    /// Puts a group in its lines or takes it out, unless it is parked or empty.
    void list(const Group& group, bool is_listed);
    void merge(std::span<const Lines> lines, const std::function<Next(const Entry&)>& visit) const;

    const PriorityPolicy& policy_;
    Time now_;
    std::pmr::unsynchronized_pool_resource pool_;  // Keeps the jobs side by side, for a listing to walk.
    std::pmr::unordered_map<JobId, Waiting> jobs_{&pool_};
    std::unordered_map<const Shape*, std::map<std::pair<Duration, bool>, Bucket>> buckets_;
    std::vector<Lines> lines_;  // For each lane.
    Lines preemptors_;
    std::unordered_map<const Payer*, Share> shares_;
    std::unordered_map<const Holdings*, std::set<Group*>> parked_;
    std::set<std::pair<Time, JobId>> ageing_;
};

}  // namespace berth
