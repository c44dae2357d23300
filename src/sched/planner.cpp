#include "sched/planner.h"

#include <algorithm>

#include "sched/node_fit.h"

namespace berth {
namespace {

/// How much longer a job is expected to take, each time that it outstays its expected end.
constexpr Duration overrun = 60s;
/// How often the queue is looked at while ageing alone can reorder it.
constexpr Duration ageing_review = 60s;

}  // namespace

Planner::Planner(const Inventory& inventory)
    : inventory_{inventory},
      calendar_{inventory},
      queue_{inventory.site()},
      reserved_(inventory.site().partitions.size()),
      freed_{inventory.no_nodes()} {}

void Planner::set_available(NodeIndex node, bool is_available) {
    if (calendar_.available().contains(node) == is_available) return;
    calendar_.set_available(node, is_available);
    has_new_availability_ = true;
}

void Planner::enqueue(JobId job, Time eligible, const std::vector<Option>& options) {
    queue_.add(job, eligible, options);
    for (std::size_t option = 0; option < options.size(); ++option) {
        const Rank rank = queue_.rank(job, option);
        keep_reservations(std::ranges::upper_bound(plan_, rank, std::less{}, &Reservation::rank) - plan_.begin());

        const Shape& shape = *options[option].shape;
        Prospect& prospect = prospects_[&shape];
        const bool leads = !prospect.on_agenda || rank < *prospect.on_agenda;
        if (leads && options[option].limit < prospect.too_long) update_agenda(shape, prospect);
    }
}

void Planner::withdraw(JobId job) {
    const Queue::Waiting* const waiting = queue_.find(job);
    if (waiting == nullptr) return;
    const auto options = waiting->options;
    queue_.remove(job);
    for (const Option& option : options) {
        const auto prospect = prospects_.find(option.shape.get());
        if (prospect == prospects_.end()) continue;
        const std::optional<Rank> listed = prospect->second.on_agenda;
        if (!queue_.has(*option.shape)) {
            if (listed) agenda_.erase(*listed);
            prospects_.erase(prospect);
        } else if (listed && listed->job == job) {
            update_agenda(*option.shape, prospect->second);
        }
    }
    keep_reservations(std::ranges::find(plan_, job, [](const Reservation& each) { return each.rank.job; }) -
                      plan_.begin());
}

void Planner::occupy(JobId job, Booking booking) {
    booking.when.from = always;
    calendar_.book(booking);
    ends_.emplace(booking.when.until, job);
    running_.emplace(job, std::move(booking));
}

void Planner::move_end(JobId job, Time end) {
    Booking& booking = running_.at(job);
    if (booking.when.until == end) return;
    keep_reservations(0);
    calendar_.cancel(booking);
    ends_.erase({std::exchange(booking.when.until, end), job});
    ends_.emplace(end, job);
    calendar_.book(booking);
}

void Planner::release(JobId job) {
    const Booking booking = std::move(running_.extract(job).mapped());
    keep_reservations(0);
    calendar_.cancel(booking);
    ends_.erase({booking.when.until, job});
    for (const Grant& grant : booking.placement) freed_.insert(grant.node);
    has_unnoticed_ends_ = true;
}

std::optional<Planner::Start> Planner::next_start(Time now) {
    advance(now);
    while (!agenda_.empty()) {
        const Shape& shape = *agenda_.begin()->second;
        Prospect& prospect = prospects_.at(&shape);
        const Queue::Entry entry = *queue_.first(shape, prospect.too_long);
        if (auto booking = try_to_start(entry, prospect, now)) {
            const Option& option = queue_.find(entry.rank.job)->options[entry.rank.option];
            if (option.max_limit > option.limit) {
                const Duration longest = calendar_.latest_end(*booking, now + option.max_limit) - now;
                booking->when.until =
                    now + std::max<Duration>(option.limit, std::chrono::floor<std::chrono::minutes>(longest));
            }
            return Start{entry.rank.job, option, std::move(*booking),
                         reserved_[std::to_underlying(shape.partition)] > 0};
        }
        update_agenda(shape, prospect);
    }
    freed_.clear();
    return std::nullopt;
}

std::optional<Time> Planner::next_review(Time now) const {
    if (plan_.empty()) return std::nullopt;
    const Time review = now + ageing_review;
    return ends_.empty() ? review : std::min(review, ends_.begin()->first);
}

const std::vector<Planner::Reservation>& Planner::full_plan(Time now) {
    advance(now);
    reserve_ahead_of(std::nullopt, now);
    plan_is_provisional_ = !agenda_.empty();
    return plan_;
}

bool Planner::is_stranded(const Shape& shape) {
    const auto work_out = [&] { return !place_on_idle(shape, inventory_, calendar_.available()); };
    if (has_new_availability_) return work_out();
    std::optional<bool>& known = prospects_.at(&shape).is_stranded;
    if (!known) known = work_out();
    return *known;
}

std::vector<JobId> Planner::running() const {
    std::vector<JobId> jobs;
    jobs.reserve(ends_.size());
    for (const auto& [end, job] : ends_) jobs.push_back(job);
    return jobs;
}

void Planner::advance(Time now) {
    while (!ends_.empty() && ends_.begin()->first <= now) move_end(ends_.begin()->second, now + overrun);

    const bool is_reordered = queue_.age(now);
    const bool is_overdue =
        std::ranges::any_of(plan_, [&](const Reservation& each) { return each.booking.when.from < now; });
    if (std::exchange(plan_is_provisional_, false) || is_reordered || is_overdue || has_new_availability_)
        keep_reservations(0);

    if (std::exchange(has_new_availability_, false)) {
        for (auto& [shape, prospect] : prospects_) {
            prospect.is_stranded.reset();
            reconsider(*shape, prospect);
        }
    } else if (is_reordered) {
        for (auto& [shape, prospect] : prospects_) {
            if (prospect.on_agenda) update_agenda(*shape, prospect);
        }
    }
    if (std::exchange(has_unnoticed_ends_, false)) notice_freed_nodes();
}

void Planner::notice_freed_nodes() {
    for (auto& [shape, prospect] : prospects_) {
        if (!prospect.is_crowded_out || (shape->licences.empty() && !has_room_on_freed_node(*shape))) continue;
        reconsider(*shape, prospect);
        prospect.needs_freed_node = shape->licences.empty();
    }
}

bool Planner::has_room_on_freed_node(const Shape& shape) const {
    return shape.eligible.any_shared(freed_, [&](NodeIndex node) {
        return least_need(shape, inventory_, node, calendar_.unused(node)).has_value();
    });
}

void Planner::reconsider(const Shape& shape, Prospect& prospect) {
    prospect.too_long = Duration::max();
    prospect.is_crowded_out = false;
    prospect.needs_freed_node = false;
    update_agenda(shape, prospect);
}

void Planner::update_agenda(const Shape& shape, Prospect& prospect) {
    if (prospect.on_agenda) agenda_.erase(*std::exchange(prospect.on_agenda, std::nullopt));
    if (const auto entry = queue_.first(shape, prospect.too_long)) {
        prospect.on_agenda = entry->rank;
        agenda_.emplace(entry->rank, &shape);
    } else {
        prospect.needs_freed_node = false;
    }
}

std::optional<Booking> Planner::try_to_start(const Queue::Entry& entry, Prospect& prospect, Time now) {
    const Shape& shape = *entry.shape;
    if (prospect.needs_freed_node && !has_room_on_freed_node(shape)) {
        prospect.too_long = 0s;
        prospect.is_crowded_out = true;
        return std::nullopt;
    }
    auto booking = fit_now(shape, now, entry.limit);
    if (booking && reserve_ahead_of(entry.rank, now)) booking = fit_now(shape, now, entry.limit);
    if (!booking) learn_from_failure(shape, entry.limit, prospect, now);
    return booking;
}

std::optional<Booking> Planner::fit_now(const Shape& shape, Time now, Duration limit) const {
    if (!inventory_.site().backfill && reserved_[std::to_underlying(shape.partition)] > 0) return std::nullopt;
    return calendar_.fit_now(shape, now, limit);
}

void Planner::learn_from_failure(const Shape& shape, Duration limit, Prospect& prospect, Time now) {
    // Without reservations, nothing is ever less free than it is now.
    prospect.is_crowded_out = plan_.empty() || !calendar_.fit_now(shape, always, 1s);
    if (prospect.is_crowded_out) {
        prospect.too_long = 0s;
        return;
    }
    const std::vector<Duration> shorter = queue_.limits(shape, limit);
    const auto first_too_long =
        std::ranges::partition_point(shorter, [&](Duration each) { return fit_now(shape, now, each).has_value(); });
    prospect.too_long = first_too_long == shorter.end() ? limit : *first_too_long;
}

bool Planner::reserve_ahead_of(std::optional<Rank> rank, Time now) {
    const std::uint32_t depth = inventory_.site().backfill ? inventory_.site().reservation_depth : 1;
    const std::size_t before = plan_.size();
    queue_.walk([&](const Queue::Entry& entry) {
        if (rank && !(entry.rank < *rank)) return Queue::Next::Stop;
        std::uint32_t& reserved = reserved_[std::to_underlying(entry.shape->partition)];
        if (reserved >= depth) return Queue::Next::Partition;
        const auto is_own = [&](const Reservation& each) { return each.rank.job == entry.rank.job; };
        if (std::ranges::any_of(plan_, is_own)) return Queue::Next::Entry;

        auto booking =
            is_stranded(*entry.shape) ? std::nullopt : calendar_.earliest_fit(*entry.shape, now, entry.limit);
        if (!booking) return Queue::Next::Group;
        calendar_.book(*booking);
        plan_.emplace_back(entry.rank, entry.shape->partition, std::move(*booking));
        ++reserved;
        return Queue::Next::Entry;
    });
    return plan_.size() > before;
}

void Planner::keep_reservations(std::size_t count) {
    if (count >= plan_.size()) return;
    for (; plan_.size() > count; plan_.pop_back()) {
        calendar_.cancel(plan_.back().booking);
        --reserved_[std::to_underlying(plan_.back().partition)];
    }
    for (auto& [shape, prospect] : prospects_) {
        if (!prospect.is_crowded_out && prospect.too_long != Duration::max()) reconsider(*shape, prospect);
    }
}

}  // namespace berth
