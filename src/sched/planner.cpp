#include "sched/planner.h"

#include <algorithm>
#include <ranges>

#include "sched/node_fit.h"
#include "sched/usage_book.h"

namespace berth {
namespace {

/// How much longer a job is expected to take, each time that it outstays its expected end.
constexpr Duration overrun = 60s;
/// How often the queue is looked at while time alone can reorder it, ease a limit or end an exemption.
constexpr Duration review_interval = 60s;

constexpr Planner::Effort effort_per_glance = 4;
constexpr Planner::Effort brief_survey = 200'000;

constexpr NodeIndex anywhere{std::numeric_limits<std::uint32_t>::max()};

/// Among very many, each look misses the cache several times.
constexpr Planner::Effort effort_per_shape(std::size_t shapes) { return shapes < 20'000 ? 100 : 400; }

}  // namespace

Planner::Planner(const Inventory& inventory)
    : inventory_{inventory},
      calendar_{inventory},
      queue_{inventory},
      promised_(inventory.lane_count()),
      freed_{inventory.no_nodes()},
      loosened_{inventory.no_nodes()},
      surveyed_{inventory.no_nodes()} {}

Planner::Address Planner::address_of(const Shape& shape) {
    const bool is_pinned = shape.max_nodes == 1 && shape.names_all_nodes() && shape.licences.empty();
    return {is_pinned ? shape.required.front() : anywhere, &shape};
}

void Planner::set_available(NodeIndex node, bool is_available) {
    if (calendar_.available().contains(node) == is_available) return;
    calendar_.set_available(node, is_available);
    ++availability_;
    keep_promises(0);
    may_have_evictions_ = true;
    if (is_available) note_freed(node);
}

void Planner::note_freed(NodeIndex node) {
    freed_.insert(node);
    loosened_.insert(node);
    doubts_.room = true;
}

void Planner::enqueue(JobId job, Time accruing, const std::vector<Option>& options) {
    queue_.add(job, accruing, options);
    for (std::size_t place = 0; place < options.size(); ++place) {
        const Option& option = options[place];
        prospects_.try_emplace(address_of(*option.shape));
        if (!queue_.block_of(job, place))
            notice_arrival({queue_.rank(job, place), option.shape.get(), option.payer, option.limit});
    }
}

void Planner::notice_arrival(const Queue::Entry& entry) {
    const auto rank_of = [](const Promise& promise) { return promise.entry.rank; };
    keep_promises(std::ranges::upper_bound(plan_, entry.rank, std::less{}, rank_of) - plan_.begin());
    if (entry.payer->preempts_by != PreemptBy::Nothing) may_have_evictions_ = true;

    Prospect& prospect = prospect_of(*entry.shape);
    const bool leads = !prospect.on_agenda || entry.rank < *prospect.on_agenda;
    if (leads && entry.limit < prospect.too_long) update_agenda(*entry.shape, prospect);
}

bool Planner::withdraw(JobId job) {
    const std::unique_ptr<Queue::Waiting> waiting = queue_.remove(job);
    if (!waiting) return false;
    keep_promises(std::ranges::find(plan_, job, [](const Promise& each) { return each.entry.rank.job; }) -
                  plan_.begin());
    for (const Option& option : waiting->options) {
        const auto prospect = prospects_.find(address_of(*option.shape));
        if (prospect == prospects_.end()) continue;
        const std::optional<Rank> listed = prospect->second.on_agenda;
        if (!queue_.has(*option.shape)) {
            if (listed) agenda_.erase(*listed);
            prospects_.erase(prospect);
        } else if (listed && listed->job == job) {
            update_agenda(*option.shape, prospect->second);
        }
    }
    return true;
}

void Planner::occupy(JobId job, Tenancy tenancy) {
    tenancy.booking.when.from = always;
    calendar_.book(tenancy.booking);
    count_towards_limits(tenancy, 1);
    ends_.emplace(tenancy.booking.when.until, job);
    if (tenancy.payer->preempt_mode != PreemptMode::Off) preemptible_.insert(job);

    // It may have taken what a promised job needed of a limit.
    const Payer& payer = *running_.emplace(job, std::move(tenancy)).first->second.payer;
    const auto shares_a_limit = [&](const Promise& promise) {
        return std::ranges::any_of(promise.entry.payer->rules, [&](const Rule& rule) {
            return info_of(rule.limit.kind).scope != Scope::Job && payer.counts_towards(rule.holdings);
        });
    };
    if (!payer.holdings.empty()) keep_promises(std::ranges::find_if(plan_, shares_a_limit) - plan_.begin());
}

void Planner::move_end(JobId job, Time end) {
    Tenancy& tenancy = running_.at(job);
    Booking& booking = tenancy.booking;
    if (booking.when.until == end) return;
    keep_promises(0);
    calendar_.cancel(booking);
    count_towards_limits(tenancy, -1);
    ends_.erase({std::exchange(booking.when.until, end), job});
    ends_.emplace(end, job);
    count_towards_limits(tenancy, 1);
    calendar_.book(booking);
}

void Planner::expect_departure(JobId job) {
    preemptible_.erase(job);
    leaving_.insert(job);
}

void Planner::release(JobId job) {
    const Tenancy tenancy = std::move(running_.extract(job).mapped());
    keep_promises(0);
    calendar_.cancel(tenancy.booking);
    count_towards_limits(tenancy, -1);
    ends_.erase({tenancy.booking.when.until, job});
    preemptible_.erase(job);
    leaving_.erase(job);
    for (const Grant& grant : tenancy.booking.placement) note_freed(grant.node);
    doubts_.room = may_have_evictions_ = true;
}

void Planner::count_towards_limits(const Tenancy& tenancy, int sign) {
    for (Holdings* const holdings : tenancy.payer->holdings) {
        holdings->count(tenancy.held, tenancy.booking.placement, tenancy.booking.when.until, sign);
        if (sign < 0) eased_.insert(holdings);
    }
}

void Planner::reweigh() {
    if (!queue_.reweigh()) return;
    keep_promises(0);
    doubts_.order = may_have_evictions_ = true;
}

std::optional<Planner::Start> Planner::next_start(Time now, Effort most_effort) {
    advance(now);
    survey(most_effort);
    while (!survey_ && !agenda_.empty() && effort() < most_effort) {
        const Shape& shape = *agenda_.begin()->second;
        Prospect& prospect = prospect_of(shape);
        // A survey that was put off may have left it there with no job.
        if (const auto entry = queue_.first(shape, prospect.too_long)) {
            if (auto start = try_to_start(*entry, prospect, now)) return start;
        }
        update_agenda(shape, prospect);
    }
    if (is_settled()) freed_.clear();
    return std::nullopt;
}

std::optional<Time> Planner::next_review(Time now) const {
    if (queue_.empty()) return std::nullopt;
    if (plan_.empty() && !queue_.has_parked() && preemptible_.empty()) return next_fence_change_;
    const Time review =
        std::min(std::max(now, last_review_ + review_interval), next_fence_change_.value_or(Time::max()));
    return ends_.empty() ? review : std::min(review, ends_.begin()->first);
}

const std::vector<Planner::Promise>& Planner::full_plan(Time now) {
    advance(now);
    survey_briefly();
    promise_ahead_of(std::nullopt, now, [](const Booking& /*promised*/) { return true; });
    plan_is_provisional_ = !is_settled();
    return plan_;
}

std::optional<Breach> Planner::block_of(JobId job, std::size_t option, Time now) const {
    const Option& own = queue_.find(job)->options[option];
    if (own.payer->rules.empty()) return std::nullopt;
    const std::optional<Breach> breach = breach_now(own.ask(), now);
    return breach ? breach : queue_.block_of(job, option);
}

bool Planner::is_stranded(const Shape& shape) {
    Prospect& prospect = prospect_of(shape);
    if (std::exchange(prospect.stranded_as_of, availability_) != availability_)
        prospect.is_stranded = !place_on_idle(shape, inventory_, calendar_.available());
    return prospect.is_stranded;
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
    notice_time(now);
    const bool is_overdue =
        std::ranges::any_of(plan_, [&](const Promise& each) { return each.booking.when.from < now; });
    if (std::exchange(plan_is_provisional_, false) || is_reordered || is_overdue) keep_promises(0);
    if (is_reordered) doubts_.order = true;

    for (const Holdings* const holdings : std::exchange(eased_, {})) {
        for (const Queue::Entry& entry : queue_.unpark(holdings)) notice_arrival(entry);
    }
}

void Planner::notice_time(Time now) {
    if (next_fence_change_ && *next_fence_change_ <= now) {
        next_fence_change_ = inventory_.fences().next_change(now, 1s);
        keep_promises(0);
        doubts_.fences = may_have_evictions_ = true;
    }
    // Also if the clock has been set back.
    if (now >= last_review_ && now < last_review_ + review_interval) return;
    last_review_ = now;
    may_have_evictions_ = true;
    eased_ = {nullptr};
    // Past use grows by itself, and may have spent the budget of a job that has a promise.
    const auto is_limited = [&](const Promise& each) { return breach_now(each.entry.ask(), now).has_value(); };
    keep_promises(std::ranges::find_if(plan_, is_limited) - plan_.begin());
}

void Planner::survey_briefly() { survey(effort() + brief_survey); }

void Planner::survey(Effort most_effort) {
    if (!survey_) {
        if (doubts_ == Doubts{} || (effort() < next_survey_ && !agenda_.empty())) return;
        survey_ = {std::exchange(doubts_, {}), effort()};
        std::swap(surveyed_, loosened_);
        loosened_.clear();
    }
    // Without backfill, a promise shuts out its whole lane.
    const bool is_local = !survey_->doubts.order && !survey_->doubts.fences && inventory_.site().backfill;
    for (auto each = prospects_.lower_bound(survey_->next); each != prospects_.end();) {
        effort_ += effort_per_glance;
        if (effort() > most_effort) {
            survey_->next = each->first;
            return;
        }
        if (const auto [node, shape] = each->first; is_local && node != anywhere && !surveyed_.contains(node))
            each = prospects_.lower_bound({surveyed_.first_after(node).value_or(anywhere), nullptr});
        else
            revisit(*shape, each++->second, survey_->doubts);
    }
    if (survey_->next != Address{}) next_survey_ = effort() + (effort() - survey_->began) / 2;
    survey_.reset();
}

void Planner::revisit(const Shape& shape, Prospect& prospect, Doubts doubts) {
    // One that has room and is still known not to fit is kept out by a promise or a reservation.
    const bool is_shut_out = prospect.too_long != Duration::max();
    const bool has_hope = is_shut_out && (doubts.fences || (doubts.promises && !prospect.is_crowded_out) ||
                                          (doubts.room && (!shape.licences.empty() || has_room_on_freed_node(shape))));
    if (has_hope) {
        prospect.too_long = Duration::max();
        prospect.needs_freed_node = std::exchange(prospect.is_crowded_out, false) && shape.licences.empty();
    }
    // Also one that is not on it: a job that stops ageing leaves its group, even if that is parked.
    if (has_hope || (doubts.order && !prospect.is_crowded_out)) update_agenda(shape, prospect);
}

bool Planner::has_room_on_freed_node(const Shape& shape) {
    effort_ += effort_per_shape(prospects_.size());
    const NodeSet& open = calendar_.open_to(shape);
    return open.any_shared(freed_, [&](NodeIndex node) {
        effort_ += effort_per_node;
        return shape.eligible->contains(node) && least_need(shape, inventory_, node, calendar_.unused(node));
    });
}

void Planner::update_agenda(const Shape& shape, Prospect& prospect) {
    effort_ += effort_per_shape(prospects_.size());
    if (prospect.on_agenda) agenda_.erase(*std::exchange(prospect.on_agenda, std::nullopt));
    if (const auto entry = queue_.first(shape, prospect.too_long)) {
        prospect.on_agenda = entry->rank;
        agenda_.emplace(entry->rank, &shape);
    } else {
        prospect.needs_freed_node = false;
    }
}

void Planner::park(const Queue::Entry& entry, const Breach& breach) {
    queue_.park(entry, breach);
    update_agenda(*entry.shape, prospect_of(*entry.shape));
}

std::optional<Planner::Start> Planner::try_to_start(const Queue::Entry& entry, Prospect& prospect, Time now) {
    const Shape& shape = *entry.shape;
    if (prospect.needs_freed_node && !has_room_on_freed_node(shape)) {
        prospect.too_long = 0s;
        prospect.is_crowded_out = true;
        return std::nullopt;
    }
    if (const auto breach = breach_now(entry.ask(), now)) {
        park(entry, *breach);
        return std::nullopt;
    }
    auto booking = fit_now(shape, prospect, now, entry.limit);
    // The first promises shut out most jobs, and then the others need not be made.
    if (booking) {
        promise_ahead_of(entry.rank, now, [&](const Booking& promised) {
            if (promised.when.from < booking->when.until || !inventory_.site().backfill)
                booking = fit_now(shape, prospect, now, entry.limit);
            return booking.has_value();
        });
    }
    if (!booking) {
        learn_from_failure(shape, entry.limit, prospect, now);
        return std::nullopt;
    }
    if (const auto breach = breach_if_placed(entry, *booking, entry.limit, now)) {
        park(entry, *breach);
        return std::nullopt;
    }

    const Option& option = queue_.find(entry.rank.job)->options[entry.rank.option];
    const Duration limit = stretch(entry, option.max_limit, *booking, now);
    return Start{entry.rank.job, option, std::move(*booking), limit, promised_[shape.lane] > 0};
}

Duration Planner::stretch(const Queue::Entry& entry, Duration most, Booking& booking, Time now) const {
    if (most <= entry.limit || booking.when.until < now + entry.limit) return entry.limit;
    const Time wanted = stay_of(entry.shape->fence, now, most)->until;
    const auto minutes =
        std::views::iota(entry.limit / 1min + 1, (calendar_.latest_end(booking, wanted) - now) / 1min + 1);
    const auto too_long = std::ranges::partition_point(
        minutes, [&](std::int64_t each) { return !breach_if_placed(entry, booking, each * 1min, now); });
    const Duration limit = too_long == minutes.begin() ? entry.limit : *(too_long - 1) * 1min;
    booking.when.until = now + limit;
    return limit;
}

std::optional<Breach> Planner::breach_if_placed(const Queue::Entry& entry, const Booking& booking, Duration limit,
                                                Time now) const {
    if (entry.payer->rules.empty()) return std::nullopt;
    const Quantities held = counted_of(tres_of(booking.placement, *entry.shape, inventory_.site()));
    return breach_now({*entry.payer, held, limit, &booking.placement}, now);
}

std::optional<Booking> Planner::fit_now(const Shape& shape, const Prospect& prospect, Time now, Duration limit) const {
    if (!inventory_.site().backfill && promised_[shape.lane] > 0) return std::nullopt;
    if (prospect.needs_freed_node && shape.max_nodes == 1) return calendar_.fit_now(shape, now, limit, freed_);
    return calendar_.fit_now(shape, now, limit);
}

void Planner::learn_from_failure(const Shape& shape, Duration limit, Prospect& prospect, Time now) {
    // Without promises or reservations, nothing is ever less free than it is now.
    prospect.is_crowded_out = (plan_.empty() && inventory_.fences().empty()) || !calendar_.has_room(shape);
    if (prospect.is_crowded_out) {
        prospect.too_long = 0s;
        return;
    }
    const std::vector<Duration> shorter = queue_.limits(shape, limit);
    const auto first_too_long = std::ranges::partition_point(
        shorter, [&](Duration each) { return fit_now(shape, prospect, now, each).has_value(); });
    prospect.too_long = first_too_long == shorter.end() ? limit : *first_too_long;
}

void Planner::promise_ahead_of(std::optional<Rank> rank, Time now, const std::function<bool(const Booking&)>& goes_on) {
    const auto has_room_in = [&](std::size_t lane) { return promised_[lane] < depth() && queue_.has_lane(lane); };
    if (std::ranges::none_of(std::views::iota(0UZ, promised_.size()), has_room_in)) return;

    std::vector<std::pair<Queue::Entry, Breach>> limited;
    queue_.walk([&](const Queue::Entry& entry) {
        if (rank && !(entry.rank < *rank)) return Queue::Next::Stop;
        std::uint32_t& promised = promised_[entry.shape->lane];
        if (promised >= depth()) return Queue::Next::Lane;
        const auto is_own = [&](const Promise& each) { return each.entry.rank.job == entry.rank.job; };
        if (std::ranges::any_of(plan_, is_own)) return Queue::Next::Entry;
        if (const auto breach = breach_now(entry.ask(), now)) {
            limited.emplace_back(entry, *breach);
            return Queue::Next::Group;
        }
        const bool was_passed_over = !plan_.empty() && entry.rank < plan_.back().entry.rank;
        const bool forgoes = entry.payer->has(QosFlag::NoReserve) && entry.rank.tier != claimant_tier;
        if (was_passed_over || forgoes || !may_promise(entry) || is_stranded(*entry.shape)) return Queue::Next::Group;

        auto booking = calendar_.earliest_fit(*entry.shape, now, entry.limit);
        if (!booking) return Queue::Next::Group;
        calendar_.book(*booking);
        plan_.emplace_back(entry, std::move(*booking));
        ++promised;
        return goes_on(plan_.back().booking) ? Queue::Next::Entry : Queue::Next::Stop;
    });
    for (const auto& [entry, breach] : limited) park(entry, breach);
}

bool Planner::may_promise(const Queue::Entry& entry) const {
    if (entry.payer->rules.empty()) return true;
    std::vector<Ask> ahead;
    for (const Promise& promise : plan_) {
        if (promise.entry.rank < entry.rank) ahead.push_back(promise.entry.ask());
    }
    return fits_beside(entry.ask(), ahead);
}

std::uint32_t Planner::depth() const { return inventory_.site().backfill ? inventory_.site().reservation_depth : 1; }

void Planner::keep_promises(std::size_t count) {
    if (count >= plan_.size()) return;
    for (; plan_.size() > count; plan_.pop_back()) {
        calendar_.cancel(plan_.back().booking);
        for (const Grant& grant : plan_.back().booking.placement) loosened_.insert(grant.node);
        --promised_[plan_.back().entry.shape->lane];
    }
    doubts_.promises = true;
}

}  // namespace berth
