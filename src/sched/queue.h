/// The jobs that wait for nothing but room, in order of priority.
///
/// They are kept in groups of one shape, time limit and payer, so that whoever learns something of
/// one job can pass over all that are like it. A group that a limit holds is parked out of sight. There
/// may be as many groups as jobs, so nothing is done for each of them when fair shares change: a share
/// is an offset of a payer's whole stream of groups. Waiting jobs all age at one rate, so their order
/// needs no upkeep until one reaches the greatest age and moves to a group that has stopped ageing.
#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>
#include <absl/container/inlined_vector.h>

#include <array>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "sched/breach.h"
#include "sched/job_map.h"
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
        if (tier != other.tier) return tier > other.tier;
        if (score != other.score) return score > other.score;
        return job != other.job ? job < other.job : option < other.option;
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
        absl::InlinedVector<Option, 1> options;
        bool is_aged = false;
    };

    /// What a walk does after an entry.
    enum class Next : std::uint8_t { Entry, Group, Lane, Stop };

    explicit Queue(const Inventory& inventory) : policy_{inventory.site().priority}, lines_(inventory.lane_count()) {}

    void add(JobId job, Time accruing, const std::vector<Option>& options);
    /// Null if it was not in the queue.
    std::unique_ptr<Waiting> remove(JobId job);
    const Waiting* find(JobId job) const { return jobs_.find(job); }
    bool has(const Shape& shape) const { return buckets_.contains(&shape); }
    bool empty() const { return jobs_.empty(); }
    /// Whether a walk would meet any job of the lane.
    bool has_lane(std::size_t lane) const { return !lines_[lane][0].empty() || !lines_[lane][1].empty(); }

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
    struct Bucket;

    /// A payer's groups in one lane. Its ranks are stored ones: they lack the bonus, and an ageing job's
    /// score is what it would have been in 1970.
    struct Stream {
        const Payer* payer = nullptr;
        std::uint32_t lane = 0;
        bool ages = false;
        bool shares = false;
        double bonus = 0;
        std::size_t groups = 0;
        absl::btree_map<Rank, const Bucket*> heads;  // The first of each group that a walk visits.
    };
    using StreamKey = std::tuple<const Payer*, std::uint32_t, bool, bool>;

    struct Member {
        const Stream* stream = nullptr;
        Rank rank;

        bool operator<(const Member& other) const {
            return stream != other.stream ? std::less{}(stream, other.stream) : rank < other.rank;
        }
    };

    /// The groups that the planner need not tell apart to know whether they fit.
    struct Bucket {
        const Shape* shape = nullptr;
        Duration limit{};
        absl::btree_set<Member> members;
        std::vector<Member> heads;  // Of the groups that are not parked, in the same order.

        // The best of `heads` with its bonus, unless the queue has been reweighed since.
        mutable std::optional<Member> best;
        mutable std::uint64_t weighing = 0;
    };

    struct Group {
        Bucket* bucket = nullptr;
        Stream* stream = nullptr;

        auto operator<=>(const Group&) const = default;
        /// Its first member, or else whatever follows it.
        auto first() const { return bucket->members.lower_bound({stream, foremost}); }
    };

    /// Streams by their first members.
    using Line = absl::btree_map<Rank, const Stream*>;
    /// Those that do not age, and those that do.
    using Lines = std::array<Line, 2>;

    static constexpr Rank foremost{.score = std::numeric_limits<double>::infinity(), .tier = claimant_tier};

    Group open_group(const Option& option, bool ages);
    Group group_of(JobId job, std::size_t option) const;
    void close_group(Group group);
    Rank stored_rank(JobId job, const Waiting& waiting, std::size_t option) const;
    Entry entry_of(const Bucket& bucket, const Stream& stream, Rank stored) const;
    const Member& best_of(const Bucket& bucket) const;

    void file(JobId job, const Waiting& waiting, bool is_added);
    void insert(Group group, Rank rank);
    void erase(Group group, Rank rank);
    /// Tells the bucket and the stream that the group's first member in sight was one and is now the other.
    void move_head(Group group, std::optional<Rank> before, std::optional<Rank> after);
    void list(const Stream& stream, bool is_listed);
    void merge(std::span<const Lines> lines, const std::function<Next(const Entry&)>& visit) const;

    const PriorityPolicy& policy_;
    Time now_;
    std::uint64_t weighing_ = 0;
    JobMap<Waiting> jobs_;
    // Mutable only so that `group_of` can serve both readers and writers.
    mutable absl::btree_map<const Shape*, std::map<std::pair<Duration, bool>, Bucket>> buckets_;
    mutable absl::btree_map<StreamKey, std::unique_ptr<Stream>> streams_;
    std::vector<Lines> lines_;  // For each lane.
    Lines preemptors_;
    absl::btree_map<Group, Breach> blocks_;
    absl::btree_set<std::pair<const Holdings*, Group>> parked_;
    absl::btree_set<std::pair<Time, JobId>> ageing_;
};

}  // namespace berth
