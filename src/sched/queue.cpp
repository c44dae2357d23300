#include "sched/queue.h"

#include <algorithm>
#include <queue>

#include "base/invariant.h"

namespace berth {
namespace {

double in_seconds(Duration duration) { return static_cast<double>(duration.count()); }

bool is_ageing(const Queue::Waiting& waiting, const Option& option) { return option.standing.ages && !waiting.is_aged; }

}  // namespace

void Queue::add(JobId job, Time accruing, const std::vector<Option>& options) {
    const bool is_aged = accruing + policy_.max_age <= now_;
    const auto [place, is_new] =
        jobs_.try_emplace(job, accruing, std::pmr::vector<Option>{options.begin(), options.end(), &pool_}, is_aged);
    BERTH_ASSERT(is_new);
    file(job, place->second, true);
}

void Queue::remove(JobId job) {
    const auto place = jobs_.find(job);
    file(job, place->second, false);
    jobs_.erase(place);
}

const Queue::Waiting* Queue::find(JobId job) const {
    const auto place = jobs_.find(job);
    return place == jobs_.end() ? nullptr : &place->second;
}

Queue::Group& Queue::open_group(const Option& option, bool ages) {
    const Shape* const shape = option.shape.get();
    Bucket& bucket = buckets_[shape].try_emplace({option.limit, ages}, shape, option.limit, ages).first->second;
    const bool shares = option.standing.shares;
    const auto [place, is_new] = bucket.groups.try_emplace({option.payer, shares}, &bucket, option.payer, shares);
    if (is_new && shares) {
        Share& share = shares_.try_emplace(option.payer, fair_share_bonus(*option.payer, policy_)).first->second;
        share.groups.insert(&place->second);
        place->second.bonus = share.bonus;
    }
    return place->second;
}

void Queue::close_group(Group& group) {
    if (group.block) {
        const auto parked = parked_.find(group.block->rule->holdings);
        parked->second.erase(&group);
        if (parked->second.empty()) parked_.erase(parked);
    }
    if (group.shares) {
        const auto share = shares_.find(group.payer);
        share->second.groups.erase(&group);
        if (share->second.groups.empty()) shares_.erase(share);
    }
    Bucket& bucket = *group.bucket;
    bucket.groups.erase({group.payer, group.shares});
    if (!bucket.groups.empty()) return;
    const auto of_shape = buckets_.find(bucket.shape);
    of_shape->second.erase({bucket.limit, bucket.ages});
    if (of_shape->second.empty()) buckets_.erase(of_shape);
}

void Queue::list(const Group& group, bool is_listed) {
    if (group.block || group.members.empty()) return;
    Rank head = *group.members.begin();
    head.score += group.bonus;
    const auto update = [&](Line& line) {
        if (is_listed)
            line.emplace(head, &group);
        else
            line.erase(head);
    };
    Bucket& bucket = *group.bucket;
    update(bucket.line);
    if (bucket.shape->is_preference) return;
    update(lines_[bucket.shape->lane][bucket.ages ? 1 : 0]);
    if (group.payer->preempts_by != PreemptBy::Nothing) update(preemptors_[bucket.ages ? 1 : 0]);
}

void Queue::file(JobId job, const Waiting& waiting, bool is_added) {
    for (std::size_t place = 0; place < waiting.options.size(); ++place) {
        Group& group = open_group(waiting.options[place], is_ageing(waiting, waiting.options[place]));
        const Rank rank = stored_rank(job, waiting, place);
        const bool moves_head = group.members.empty() || !(*group.members.begin() < rank);
        if (moves_head) list(group, false);
        if (is_added)
            group.members.insert(group.members.end(), rank);
        else
            group.members.erase(rank);
        if (moves_head) list(group, true);
        if (group.members.empty()) close_group(group);
    }
    if (!is_ageing(waiting, waiting.options.front())) return;
    if (is_added)
        ageing_.emplace_hint(ageing_.end(), waiting.accruing, job);
    else
        ageing_.erase({waiting.accruing, job});
}

bool Queue::age(Time now) {
    const bool has_moved = std::exchange(now_, now) != now;
    while (!ageing_.empty() && ageing_.begin()->first + policy_.max_age <= now) {
        const JobId job = ageing_.begin()->second;
        Waiting& waiting = jobs_.at(job);
        file(job, waiting, false);
        waiting.is_aged = true;
        file(job, waiting, true);
    }
    // The rank of a job that does not age falls with time.
    return has_moved && ageing_rate(policy_) > 0 && ageing_.size() < jobs_.size();
}

bool Queue::reweigh() {
    bool has_changed = false;
    for (auto& [payer, share] : shares_) {
        const double bonus = fair_share_bonus(*payer, policy_);
        if (std::exchange(share.bonus, bonus) == bonus) continue;
        has_changed = true;
        for (Group* const group : share.groups) {
            list(*group, false);
            group->bonus = bonus;
            list(*group, true);
        }
    }
    return has_changed;
}

void Queue::park(const Entry& entry, const Breach& breach) {
    const Waiting& waiting = jobs_.at(entry.rank.job);
    const Option& option = waiting.options[entry.rank.option];
    Group& group = open_group(option, is_ageing(waiting, option));
    list(group, false);
    group.block = breach;
    parked_[breach.rule->holdings].insert(&group);
}

std::vector<Queue::Entry> Queue::unpark(const Holdings* holdings) {
    std::vector<Entry> freed;
    const auto is_let_through = [&](Group* group) {
        const Entry head = entry_of(*group, *group->members.begin());
        if (breach_of(*group->block->rule, head.ask(), now_)) return false;
        group->block.reset();
        list(*group, true);
        freed.push_back(head);
        return true;
    };
    auto [parked, end] =
        holdings == nullptr ? std::pair{parked_.begin(), parked_.end()} : parked_.equal_range(holdings);
    while (parked != end) {
        std::erase_if(parked->second, is_let_through);
        parked = parked->second.empty() ? parked_.erase(parked) : std::next(parked);
    }
    return freed;
}

std::optional<Breach> Queue::block_of(JobId job, std::size_t option) const {
    return parked_.empty() ? std::nullopt : group_of(job, option).block;
}

const Queue::Group& Queue::group_of(JobId job, std::size_t option) const {
    const Waiting& waiting = jobs_.at(job);
    const Option& own = waiting.options[option];
    const Bucket& bucket = buckets_.at(own.shape.get()).at({own.limit, is_ageing(waiting, own)});
    return bucket.groups.at({own.payer, own.standing.shares});
}

Rank Queue::stored_rank(JobId job, const Waiting& waiting, std::size_t option) const {
    const Standing& standing = waiting.options[option].standing;
    const Duration age = waiting.is_aged ? policy_.max_age : -waiting.accruing.time_since_epoch();
    const double score = standing.score + (standing.ages ? ageing_rate(policy_) * in_seconds(age) : 0);
    return {score, job, standing.tier, static_cast<std::uint16_t>(option)};
}

Rank Queue::rank(JobId job, std::size_t option) const {
    return entry_of(group_of(job, option), stored_rank(job, jobs_.at(job), option)).rank;
}

Queue::Entry Queue::entry_of(const Group& group, Rank stored) const {
    stored.score += group.bonus;
    // Those that have stopped ageing fall back, so that the ranks of all the others hold for ever.
    if (!group.bucket->ages) stored.score -= ageing_rate(policy_) * in_seconds(now_.time_since_epoch());
    return {stored, group.bucket->shape, group.payer, group.bucket->limit};
}

std::optional<Queue::Entry> Queue::first(const Shape& shape, Duration too_long) const {
    std::optional<Entry> best;
    for (const auto& [key, bucket] : buckets_.at(&shape)) {
        if (bucket.limit >= too_long) break;
        if (bucket.line.empty()) continue;
        const Group& group = *bucket.line.begin()->second;
        const Entry entry = entry_of(group, *group.members.begin());
        if (!best || entry.rank < best->rank) best = entry;
    }
    return best;
}

std::vector<Duration> Queue::limits(const Shape& shape, Duration too_long) const {
    std::vector<Duration> limits;
    for (const auto& [key, bucket] : buckets_.at(&shape)) {
        if (bucket.limit >= too_long) break;
        if (limits.empty() || limits.back() != bucket.limit) limits.push_back(bucket.limit);
    }
    return limits;
}

// A merge of all groups, each of which joins the heap only when the one before it in its line has
// been reached. So a walk costs by the entries that it visits.
void Queue::merge(std::span<const Lines> lines, const std::function<Next(const Entry&)>& visit) const {
    struct Cursor {
        Entry entry;
        const Line* line;
        Line::const_iterator group;
        std::set<Rank>::const_iterator member;

        bool operator<(const Cursor& other) const { return other.entry.rank < entry.rank; }
    };
    std::priority_queue<Cursor> cursors;
    const auto open = [&](const Line& line, Line::const_iterator group) {
        if (group == line.end()) return;
        const auto head = group->second->members.begin();
        cursors.emplace(entry_of(*group->second, *head), &line, group, head);
    };
    for (const Lines& both : lines) {
        for (const Line& line : both) open(line, line.begin());
    }

    std::vector<bool> is_closed(lines_.size());
    while (!cursors.empty()) {
        Cursor cursor = cursors.top();
        cursors.pop();
        const std::size_t lane = cursor.entry.shape->lane;
        if (is_closed[lane]) continue;

        const Next next = visit(cursor.entry);
        if (next == Next::Stop) return;
        if (next == Next::Lane) is_closed[lane] = true;
        const Group& group = *cursor.group->second;
        if (cursor.member == group.members.begin()) open(*cursor.line, std::next(cursor.group));
        if (next == Next::Entry && ++cursor.member != group.members.end()) {
            cursor.entry = entry_of(group, *cursor.member);
            cursors.push(cursor);
        }
    }
}

}  // namespace berth
