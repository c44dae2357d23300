#include "sched/queue.h"

#include <algorithm>
#include <queue>

#include "base/invariant.h"

namespace berth {
namespace {

double in_seconds(Duration duration) { return static_cast<double>(duration.count()); }

bool is_ageing(const Queue::Waiting& waiting, const Option& option) { return option.standing.ages && !waiting.is_aged; }

}  // namespace

void Queue::add(JobId job, Time eligible, const std::vector<Option>& options) {
    const bool is_aged = eligible + policy_.max_age <= now_;
    const auto [place, is_new] =
        jobs_.try_emplace(job, eligible, std::pmr::vector<Option>{options.begin(), options.end(), &pool_}, is_aged);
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

void Queue::file(JobId job, const Waiting& waiting, bool is_added) {
    for (std::size_t place = 0; place < waiting.options.size(); ++place) {
        const Option& option = waiting.options[place];
        const Shape& shape = *option.shape;
        const std::pair key{option.limit, is_ageing(waiting, option)};
        auto& of_shape = groups_[&shape];
        Group& group = of_shape.try_emplace(key, &shape, key.first, key.second).first->second;
        Line& line = lines_[std::to_underlying(shape.partition)][group.ages ? 1 : 0];

        const Rank rank = stored_rank(job, waiting, place);
        const bool moves_head = !shape.is_preference && (group.members.empty() || !(*group.members.begin() < rank));
        if (moves_head && !group.members.empty()) line.erase(*group.members.begin());
        if (is_added)
            group.members.insert(group.members.end(), rank);
        else
            group.members.erase(rank);
        if (moves_head && !group.members.empty()) line.emplace(*group.members.begin(), &group);

        if (group.members.empty()) of_shape.erase(key);
        if (of_shape.empty()) groups_.erase(&shape);
    }
    if (!is_ageing(waiting, waiting.options.front())) return;
    if (is_added)
        ageing_.emplace_hint(ageing_.end(), waiting.eligible, job);
    else
        ageing_.erase({waiting.eligible, job});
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

Rank Queue::stored_rank(JobId job, const Waiting& waiting, std::size_t option) const {
    const Standing& standing = waiting.options[option].standing;
    const Duration age = waiting.is_aged ? policy_.max_age : -waiting.eligible.time_since_epoch();
    const double score = standing.score + (standing.ages ? ageing_rate(policy_) * in_seconds(age) : 0);
    return {score, job, standing.tier, static_cast<std::uint16_t>(option)};
}

// Those that have stopped ageing fall back, so that the ranks of all the others hold for ever.
Rank Queue::comparable(Rank stored, bool ages) const {
    if (!ages) stored.score -= ageing_rate(policy_) * in_seconds(now_.time_since_epoch());
    return stored;
}

Rank Queue::rank(JobId job, std::size_t option) const {
    const Waiting& waiting = jobs_.at(job);
    return comparable(stored_rank(job, waiting, option), is_ageing(waiting, waiting.options[option]));
}

Queue::Entry Queue::entry_of(const Group& group, const Rank& stored) const {
    return {comparable(stored, group.ages), group.shape, group.limit};
}

std::optional<Queue::Entry> Queue::first(const Shape& shape, Duration too_long) const {
    std::optional<Entry> best;
    for (const auto& [key, group] : groups_.at(&shape)) {
        if (group.limit >= too_long) break;
        const Entry entry = entry_of(group, *group.members.begin());
        if (!best || entry.rank < best->rank) best = entry;
    }
    return best;
}

std::vector<Duration> Queue::limits(const Shape& shape, Duration too_long) const {
    std::vector<Duration> limits;
    for (const auto& [key, group] : groups_.at(&shape)) {
        if (group.limit >= too_long) break;
        if (limits.empty() || limits.back() != group.limit) limits.push_back(group.limit);
    }
    return limits;
}

// A merge of all groups, each of which joins the heap only when the one before it in its line has
// been reached. So a walk costs by the entries that it visits.
void Queue::walk(const std::function<Next(const Entry&)>& visit) const {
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
        cursors.emplace(entry_of(*group->second, group->first), &line, group, group->second->members.begin());
    };
    for (const auto& lines : lines_) {
        for (const Line& line : lines) open(line, line.begin());
    }

    std::vector<bool> is_closed(lines_.size());
    while (!cursors.empty()) {
        Cursor cursor = cursors.top();
        cursors.pop();
        const std::size_t partition = std::to_underlying(cursor.entry.shape->partition);
        if (is_closed[partition]) continue;

        const Next next = visit(cursor.entry);
        if (next == Next::Stop) return;
        if (next == Next::Partition) is_closed[partition] = true;
        const Group& group = *cursor.group->second;
        if (cursor.member == group.members.begin()) open(*cursor.line, std::next(cursor.group));
        if (next == Next::Entry && ++cursor.member != group.members.end()) {
            cursor.entry = entry_of(group, *cursor.member);
            cursors.push(cursor);
        }
    }
}

}  // namespace berth
