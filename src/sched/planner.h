/// Decides which waiting job starts next, and where.
///
/// The rule: go down the queue. A job that fits now, around the reservations of the jobs ahead of
/// it, starts. One that does not gets a reservation at its earliest fit, unless its partition has
/// `reservation_depth` of them already.
///
/// The work is much less than the rule suggests. The planner remembers, for each shape, what it has
/// learnt cannot start, and looks again only when that may have changed. Reservations are made only
/// when a job that fits has to be checked against them, and are kept until something loosens.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "sched/calendar.h"
#include "sched/queue.h"

namespace berth {

class Planner {
public:
    struct Start {
        JobId job{};
        Option option;
        Booking booking;  // From now until its time limit.
        bool backfilled = false;
    };

    struct Reservation {
        Rank rank;
        PartitionIndex partition{};
        Booking booking;
    };

    explicit Planner(const Inventory& inventory);

    void set_available(NodeIndex node, bool is_available);

    void enqueue(JobId job, Time eligible, const std::vector<Option>& options);
    /// Does nothing for a job that is not in the queue.
    void withdraw(JobId job);

    /// The job holds the booking's resources until `release`, and is expected to until its end.
    void occupy(JobId job, Booking booking);
    void move_end(JobId job, Time end);
    void release(JobId job);

    /// The caller must `occupy` the answer's booking, or `withdraw` its job, before asking again.
    /// A job stays in the queue until it is withdrawn, which is how an array starts many tasks.
    std::optional<Start> next_start(Time now);

    /// When `next_start` may have a new answer although nothing else was called.
    std::optional<Time> next_review(Time now) const;

    /// Every reservation that the rule makes, in order of priority.
    const std::vector<Reservation>& full_plan(Time now);

    /// Whether too many of a waiting shape's nodes are unavailable for it ever to start.
    bool is_stranded(const Shape& shape);

    const Queue& queue() const { return queue_; }
    const Calendar& calendar() const { return calendar_; }
    const Booking& holding(JobId job) const { return running_.at(job); }
    std::size_t running_count() const { return running_.size(); }
    /// The soonest to end first.
    std::vector<JobId> running() const;

private:
    /// What is known of a shape that has jobs waiting.
    struct Prospect {
        Duration too_long = Duration::max();  // No job with this limit or a longer one can start.
        bool is_crowded_out = false;          // None can, because of the running jobs alone.
        bool needs_freed_node = false;        // It was crowded out until those nodes were freed.
        std::optional<bool> is_stranded;
        std::optional<Rank> on_agenda;
    };

    void advance(Time now);
    void notice_freed_nodes();
    bool has_room_on_freed_node(const Shape& shape) const;
    void reconsider(const Shape& shape, Prospect& prospect);
    void update_agenda(const Shape& shape, Prospect& prospect);

    std::optional<Booking> try_to_start(const Queue::Entry& entry, Prospect& prospect, Time now);
    std::optional<Booking> fit_now(const Shape& shape, Time now, Duration limit) const;
    void learn_from_failure(const Shape& shape, Duration limit, Prospect& prospect, Time now);

    /// Returns whether it made any.
    bool reserve_ahead_of(std::optional<Rank> rank, Time now);
    void keep_reservations(std::size_t count);

    const Inventory& inventory_;
    Calendar calendar_;
    Queue queue_;

    std::unordered_map<JobId, Booking> running_;
    std::set<std::pair<Time, JobId>> ends_;

    std::vector<Reservation> plan_;        // The first so many that the rule makes.
    std::vector<std::uint32_t> reserved_;  // How many of them each partition has.
    bool plan_is_provisional_ = false;     // It was made while jobs might still have started.

    std::unordered_map<const Shape*, Prospect> prospects_;
    std::map<Rank, const Shape*> agenda_;  // The shapes that might start a job, by the best such job.
    NodeSet freed_;                        // Where jobs have ended since the agenda was last empty.
    bool has_unnoticed_ends_ = false;
    bool has_new_availability_ = false;
};

}  // namespace berth
