/// Decides which waiting job starts next, and where.
///
/// The rule: go down the queue, passing over the jobs that a limit holds. A job that fits now, around
/// the promises to the jobs ahead of it, starts. One that does not is promised its earliest fit,
/// unless its lane has `reservation_depth` promises already, or its limits have no room for it
/// beside those that are made.
///
/// The work is much less than the rule suggests. The planner remembers, for each shape, what it has
/// learnt cannot start, and looks again only when that may have changed. Promises are made only
/// when a job that fits has to be checked against them, and are kept until something loosens.
#pragma once

#include <limits>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "sched/calendar.h"
#include "sched/queue.h"

namespace berth {

class Planner {
public:
    /// Counts work without a clock. One is about ten nanoseconds.
    using Effort = std::uint64_t;

    struct Start {
        JobId job{};
        Option option;
        Booking booking;  // From now until its time limit, or the end of its reservation.
        Duration limit{};
        bool backfilled = false;
    };

    struct Promise {
        Queue::Entry entry;
        Booking booking;
    };

    /// A running job.
    struct Tenancy {
        Booking booking;
        const Payer* payer = nullptr;
        Quantities held;  // Only if its payer has limits.
        Time started;
    };

    struct Eviction {
        JobId job{};
        PartitionIndex partition{};
        std::vector<JobId> victims;  // None, if only promises or jobs that are leaving anyway are in its way.
    };

    explicit Planner(const Inventory& inventory);

    void set_available(NodeIndex node, bool is_available);

    void enqueue(JobId job, Time accruing, const std::vector<Option>& options);
    /// Returns whether the job was in the queue.
    bool withdraw(JobId job);

    /// The job holds the booking's resources until `release`, and is expected to until its end.
    void occupy(JobId job, Tenancy tenancy);
    void move_end(JobId job, Time end);
    /// It has been told to stop, so no other need be on its account.
    void expect_departure(JobId job);
    void release(JobId job);

    /// Takes up the payers' fair shares as they now are.
    void reweigh();

    /// The caller must `occupy` the answer's booking, or `withdraw` its job, before asking again.
    /// A job stays in the queue until it is withdrawn, which is how an array starts many tasks.
    /// It also gives up when its `effort` passes `most_effort`, and goes on from there when next asked.
    std::optional<Start> next_start(Time now, Effort most_effort = std::numeric_limits<Effort>::max());

    /// All the work that it has done so far.
    Effort effort() const { return effort_ + calendar_.nodes_examined() * effort_per_node; }
    /// Whether it has found that no more jobs can start.
    bool is_settled() const { return agenda_.empty() && !survey_ && doubts_ == Doubts{}; }

    /// The first job that could start now if it preempted others. It may break the promises to those
    /// that it could preempt, and no others. Before asking again, the caller must see the victims off
    /// and queue the job in `claimant_tier`, so that no other takes the room.
    std::optional<Eviction> next_eviction(Time now);

    /// When `next_start` may have a new answer although nothing else was called.
    std::optional<Time> next_review(Time now) const;

    /// Every promise that the rule makes, in order of priority.
    const std::vector<Promise>& full_plan(Time now);

    /// The limit that holds back one of a queued job's options, if any does.
    std::optional<Breach> block_of(JobId job, std::size_t option, Time now) const;

    /// Whether too many of a waiting shape's nodes are unavailable for it ever to start.
    bool is_stranded(const Shape& shape);

    const Queue& queue() const { return queue_; }
    const Calendar& calendar() const { return calendar_; }
    bool is_running(JobId job) const { return running_.contains(job); }
    bool is_leaving(JobId job) const { return leaving_.contains(job); }
    const Tenancy& tenancy(JobId job) const { return running_.at(job); }
    const Booking& holding(JobId job) const { return tenancy(job).booking; }
    std::size_t running_count() const { return running_.size(); }
    /// The soonest to end first.
    std::vector<JobId> running() const;

private:
    /// What is known of a shape that has jobs waiting.
    struct Prospect {
        Duration too_long = Duration::max();  // No job with this limit or a longer one can start.
        bool is_crowded_out = false;          // None can, because of the running jobs alone.
        bool needs_freed_node = false;        // It was crowded out until those nodes were freed.
        bool is_stranded = false;
        std::uint32_t stranded_as_of = 0;  // The value of `availability_` for which that is known.
        std::optional<Rank> on_agenda;
    };

    /// A shape that can have just one node is filed under it, since nothing that happens elsewhere concerns it.
    using Address = std::pair<NodeIndex, const Shape*>;

    /// What has happened since the prospects were last gone through.
    struct Doubts {
        bool order = false;     // Ranks have changed.
        bool promises = false;  // Some were taken back.
        bool room = false;      // Nodes or licences were freed.
        bool fences = false;

        bool operator==(const Doubts&) const = default;
    };

    /// A pass over the prospects. It takes several turns only if there are tens of thousands.
    struct Survey {
        Doubts doubts;
        Effort began = 0;
        Address next;
    };

    static constexpr Effort effort_per_node = 4;

    static Address address_of(const Shape& shape);
    Prospect& prospect_of(const Shape& shape) { return prospects_.at(address_of(shape)); }

    void note_freed(NodeIndex node);
    void advance(Time now);
    void notice_time(Time now);
    void notice_arrival(const Queue::Entry& entry);
    void survey(Effort most_effort);
    /// Enough to settle any but a very large queue.
    void survey_briefly();
    void revisit(const Shape& shape, Prospect& prospect, Doubts doubts);
    bool has_room_on_freed_node(const Shape& shape);
    void update_agenda(const Shape& shape, Prospect& prospect);

    void park(const Queue::Entry& entry, const Breach& breach);
    void count_towards_limits(const Tenancy& tenancy, int sign);

    std::optional<Start> try_to_start(const Queue::Entry& entry, Prospect& prospect, Time now);
    std::optional<Booking> fit_now(const Shape& shape, const Prospect& prospect, Time now, Duration limit) const;
    void learn_from_failure(const Shape& shape, Duration limit, Prospect& prospect, Time now);
    /// Under --time-min, lengthens the booking by as many whole minutes as fit. Returns the time limit.
    Duration stretch(const Queue::Entry& entry, Duration most, Booking& booking, Time now) const;
    std::optional<Breach> breach_if_placed(const Queue::Entry& entry, const Booking& booking, Duration limit,
                                           Time now) const;

    /// Makes those that are missing, for as long as `goes_on` says so of each.
    void promise_ahead_of(std::optional<Rank> rank, Time now, const std::function<bool(const Booking&)>& goes_on);
    /// Whether its limits have room for it beside the jobs ahead of it that have promises.
    bool may_promise(const Queue::Entry& entry) const;
    std::uint32_t depth() const;
    void keep_promises(std::size_t count);

    // These are in preemption.cpp.
    struct Prey;
    Prey prey_of(const Payer& payer, Time now) const;
    std::optional<Eviction> try_to_evict(const Queue::Entry& entry, const Prey& prey, Time now);

    const Inventory& inventory_;
    Calendar calendar_;
    Queue queue_;

    std::unordered_map<JobId, Tenancy> running_;
    std::set<JobId> preemptible_;  // Less those that are leaving.
    std::set<JobId> leaving_;
    absl::btree_set<std::pair<Time, JobId>> ends_;

    std::vector<Promise> plan_;            // The first so many that the rule makes.
    std::vector<std::uint32_t> promised_;  // How many of them each lane has.
    bool plan_is_provisional_ = false;     // It was made while jobs might still have started.

    absl::btree_map<Address, Prospect> prospects_;
    absl::btree_map<Rank, const Shape*> agenda_;  // The shapes that might start a job, by the best such job.
    NodeSet freed_;                               // Where room has come since the planner was last settled.
    NodeSet loosened_;  // Where room has come or a promise has gone, since the last survey began.
    NodeSet surveyed_;  // The same before it began.
    Doubts doubts_;
    std::optional<Survey> survey_;
    Effort next_survey_ = 0;  // After a long one the agenda gets as long, or it might never have its turn.
    Effort effort_ = 0;
    std::uint32_t availability_ = 1;  // Counts the changes to which nodes are available.
    bool may_have_evictions_ = false;
    std::set<const Holdings*> eased_;  // By the ends that are yet to be noticed.
    Time last_review_;
    std::optional<Time> next_fence_change_ = Time::min();
};

}  // namespace berth
