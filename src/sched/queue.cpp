#include "sched/queue.h"

#include <algorithm>
#include <queue>

namespace berth {
namespace {

bool is_ageing(const Queue::Waiting& waiting, const Option& option) { return option.standing.ages && !waiting.is_aged; }

Rank raised(Rank rank, double bonus) {
    rank.score += bonus;
    return rank;
}

}  // namespace

void Queue::add(JobId job, Time accruing, const std::vector<Option>& options) {
    auto waiting = std::make_unique<Waiting>(accruing);
    waiting->options.assign(options.begin(), options.end());
    waiting->is_aged = accruing + policy_.max_age <= now_;
    file(job, *waiting, true);
    jobs_.add(job, std::move(waiting));
}

std::unique_ptr<Queue::Waiting> Queue::remove(JobId job) {
    std::unique_ptr<Waiting> waiting = jobs_.take(job);
    if (waiting) file(job, *waiting, false);
    return waiting;
}

Queue::Group Queue::open_group(const Option& option, bool ages) {
    const Shape* const shape = option.shape.get();
    const bool shares = option.standing.shares;
    std::unique_ptr<Stream>& stream = streams_[{option.payer, shape->lane, ages, shares}];
    if (!stream) {
        const double bonus = shares ? fair_share_bonus(*option.payer, policy_) : 0;
        stream = std::make_unique<Stream>(option.payer, shape->lane, ages, shares, bonus);
    }
    return {&buckets_[shape].try_emplace({option.limit, ages}, shape, option.limit).first->second, stream.get()};
}

Queue::Group Queue::group_of(JobId job, std::size_t option) const {
    const Waiting& waiting = *find(job);
    const Option& own = waiting.options[option];
    const bool ages = is_ageing(waiting, own);
    return {&buckets_.at(own.shape.get()).at({own.limit, ages}),
            streams_.at({own.payer, own.shape->lane, ages, own.standing.shares}).get()};
}

void Queue::close_group(Group group) {
    if (const auto block = blocks_.extract(group)) parked_.erase({block.mapped().rule->holdings, group});
    const Stream& stream = *group.stream;
    if (const Bucket& bucket = *group.bucket; bucket.members.empty()) {
        const auto of_shape = buckets_.find(bucket.shape);
        of_shape->second.erase({bucket.limit, stream.ages});
        if (of_shape->second.empty()) buckets_.erase(of_shape);
    }
    if (--group.stream->groups == 0) streams_.erase({stream.payer, stream.lane, stream.ages, stream.shares});
}

void Queue::file(JobId job, const Waiting& waiting, bool is_added) {
    for (std::size_t place = 0; place < waiting.options.size(); ++place) {
        const Group group = open_group(waiting.options[place], is_ageing(waiting, waiting.options[place]));
        const Rank rank = stored_rank(job, waiting, place);
        is_added ? insert(group, rank) : erase(group, rank);
    }
    if (!is_ageing(waiting, waiting.options.front())) return;
    if (is_added)
        ageing_.insert(ageing_.end(), {waiting.accruing, job});
    else
        ageing_.erase({waiting.accruing, job});
}

void Queue::insert(Group group, Rank rank) {
    absl::btree_set<Member>& members = group.bucket->members;
    const auto place = members.insert({group.stream, rank}).first;
    if (place != members.begin() && std::prev(place)->stream == group.stream) return;
    const auto next = std::next(place);
    const bool is_new = next == members.end() || next->stream != group.stream;
    if (is_new) ++group.stream->groups;
    if (!blocks_.contains(group)) move_head(group, is_new ? std::nullopt : std::optional{next->rank}, rank);
}

void Queue::erase(Group group, Rank rank) {
    absl::btree_set<Member>& members = group.bucket->members;
    const auto next = members.erase(members.find({group.stream, rank}));
    if (next != members.begin() && std::prev(next)->stream == group.stream) return;
    const bool is_empty = next == members.end() || next->stream != group.stream;
    if (!blocks_.contains(group)) move_head(group, rank, is_empty ? std::nullopt : std::optional{next->rank});
    if (is_empty) close_group(group);
}

void Queue::move_head(Group group, std::optional<Rank> before, std::optional<Rank> after) {
    Bucket& bucket = *group.bucket;
    Stream& stream = *group.stream;
    const auto head = std::ranges::lower_bound(bucket.heads, &stream, std::less{}, &Member::stream);
    if (!after)
        bucket.heads.erase(head);
    else if (before)
        head->rank = *after;
    else
        bucket.heads.insert(head, {&stream, *after});

    std::optional<Member>& best = bucket.best;
    if (best && after && raised(*after, stream.bonus) < raised(best->rank, best->stream->bonus))
        best = {&stream, *after};
    else if (best && best->stream == &stream)
        best.reset();

    if (bucket.shape->is_preference) return;
    const auto leads = [&](std::optional<Rank> rank) {
        return rank && (stream.heads.empty() || !(stream.heads.begin()->first < *rank));
    };
    const bool moves_stream = leads(before) || leads(after);
    if (moves_stream) list(stream, false);
    if (before) stream.heads.erase(*before);
    if (after) stream.heads.emplace(*after, &bucket);
    if (moves_stream) list(stream, true);
}

void Queue::list(const Stream& stream, bool is_listed) {
    if (stream.heads.empty()) return;
    const Rank head = raised(stream.heads.begin()->first, stream.bonus);
    const auto update = [&](Lines& lines) {
        Line& line = lines[stream.ages ? 1 : 0];
        if (is_listed)
            line.emplace(head, &stream);
        else
            line.erase(head);
    };
    update(lines_[stream.lane]);
    if (stream.payer->preempts_by != PreemptBy::Nothing) update(preemptors_);
}

bool Queue::age(Time now) {
    const bool has_moved = std::exchange(now_, now) != now;
    while (!ageing_.empty() && ageing_.begin()->first + policy_.max_age <= now) {
        const JobId job = ageing_.begin()->second;
        Waiting& waiting = *jobs_.find(job);
        file(job, waiting, false);
        waiting.is_aged = true;
        file(job, waiting, true);
    }
    // The rank of a job that does not age falls with time.
    return has_moved && ageing_rate(policy_) > 0 && ageing_.size() < jobs_.size();
}

bool Queue::reweigh() {
    bool has_changed = false;
    for (const auto& [key, stream] : streams_) {
        const double bonus = fair_share_bonus(*stream->payer, policy_);
        if (!stream->shares || stream->bonus == bonus) continue;
        has_changed = true;
        list(*stream, false);
        stream->bonus = bonus;
        list(*stream, true);
    }
    if (has_changed) ++weighing_;
    return has_changed;
}

void Queue::park(const Entry& entry, const Breach& breach) {
    const Group group = group_of(entry.rank.job, entry.rank.option);
    if (!blocks_.try_emplace(group, breach).second) return;
    parked_.emplace(breach.rule->holdings, group);
    move_head(group, group.first()->rank, std::nullopt);
}

std::vector<Queue::Entry> Queue::unpark(const Holdings* holdings) {
    std::vector<Entry> freed;
    auto each = parked_.lower_bound({holdings, {}});
    while (each != parked_.end() && (holdings == nullptr || each->first == holdings)) {
        const Group group = each->second;
        const Rank first = group.first()->rank;
        const Entry head = entry_of(*group.bucket, *group.stream, first);
        if (breach_of(*blocks_.at(group).rule, head.ask(), now_)) {
            ++each;
            continue;
        }
        each = parked_.erase(each);
        blocks_.erase(group);
        move_head(group, std::nullopt, first);
        freed.push_back(head);
    }
    return freed;
}

std::optional<Breach> Queue::block_of(JobId job, std::size_t option) const {
    const auto block = blocks_.empty() ? blocks_.end() : blocks_.find(group_of(job, option));
    return block == blocks_.end() ? std::nullopt : std::optional{block->second};
}

Rank Queue::stored_rank(JobId job, const Waiting& waiting, std::size_t option) const {
    const Standing& standing = waiting.options[option].standing;
    const Duration age = waiting.is_aged ? policy_.max_age : -waiting.accruing.time_since_epoch();
    const double score = standing.score + (standing.ages ? ageing_rate(policy_) * in_seconds(age) : 0);
    return {score, job, standing.tier, static_cast<std::uint16_t>(option)};
}

Rank Queue::rank(JobId job, std::size_t option) const {
    const Group group = group_of(job, option);
    return entry_of(*group.bucket, *group.stream, stored_rank(job, *find(job), option)).rank;
}

Queue::Entry Queue::entry_of(const Bucket& bucket, const Stream& stream, Rank stored) const {
    stored.score += stream.bonus;
    // Those that have stopped ageing fall back, so that the ranks of all the others hold for ever.
    if (!stream.ages) stored.score -= ageing_rate(policy_) * in_seconds(now_.time_since_epoch());
    return {stored, bucket.shape, stream.payer, bucket.limit};
}

const Queue::Member& Queue::best_of(const Bucket& bucket) const {
    if (std::exchange(bucket.weighing, weighing_) != weighing_ || !bucket.best) {
        bucket.best = std::ranges::min(bucket.heads, std::less{},
                                       [](const Member& head) { return raised(head.rank, head.stream->bonus); });
    }
    return *bucket.best;
}

std::optional<Queue::Entry> Queue::first(const Shape& shape, Duration too_long) const {
    std::optional<Entry> best;
    for (const auto& [key, bucket] : buckets_.at(&shape)) {
        if (bucket.limit >= too_long) break;
        if (bucket.heads.empty()) continue;
        const Member& head = best_of(bucket);
        const Entry entry = entry_of(bucket, *head.stream, head.rank);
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

// A merge of all groups. A stream joins the heap only when the one before it in its line has been
// reached, and so does a group in its stream. So a walk costs by the entries that it visits.
void Queue::merge(std::span<const Lines> lines, const std::function<Next(const Entry&)>& visit) const {
    using Head = decltype(Stream::heads)::const_iterator;
    struct Cursor {
        Entry entry;
        Rank stored;
        const Line* line;
        Line::const_iterator stream;
        Head head;

        bool operator<(const Cursor& other) const { return other.entry.rank < entry.rank; }
    };
    std::priority_queue<Cursor, absl::InlinedVector<Cursor, 32>> cursors;
    const auto push = [&](const Line& line, Line::const_iterator stream, Head head, Rank stored) {
        cursors.emplace(entry_of(*head->second, *stream->second, stored), stored, &line, stream, head);
    };
    const auto open = [&](const Line& line, Line::const_iterator stream) {
        if (stream == line.end()) return;
        const auto head = stream->second->heads.begin();
        push(line, stream, head, head->first);
    };
    for (const Lines& both : lines) {
        for (const Line& line : both) open(line, line.begin());
    }

    absl::InlinedVector<bool, 32> is_closed(lines_.size());
    while (!cursors.empty()) {
        const auto [entry, stored, line, place, head] = cursors.top();
        cursors.pop();
        const Stream& stream = *place->second;
        const Next next = is_closed[stream.lane] ? Next::Lane : visit(entry);
        if (next == Next::Stop) return;
        const bool opens_stream = stored == stream.heads.begin()->first;
        if (next == Next::Lane) {
            is_closed[stream.lane] = true;
            // Only the preemptors' lines hold several lanes.
            if (opens_stream && lines.data() == &preemptors_) open(*line, std::next(place));
            continue;
        }
        if (opens_stream) open(*line, std::next(place));
        if (const Head later = std::next(head); stored == head->first && later != stream.heads.end())
            push(*line, place, later, later->first);
        if (next != Next::Entry) continue;
        const absl::btree_set<Member>& members = head->second->members;
        const auto member = members.upper_bound({&stream, stored});
        if (member != members.end() && member->stream == &stream) push(*line, place, head, member->rank);
    }
}

}  // namespace berth
