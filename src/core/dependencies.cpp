#include "core/dependencies.h"

#include <algorithm>
#include <unordered_set>

#include <fmt/core.h>

#include "base/containers.h"

namespace berth {
namespace {

/// How far a job, a task or a whole array has got.
struct Progress {
    std::optional<Time> started;
    bool has_ended = false;
    bool has_succeeded = false;
};

enum class Fate : std::uint8_t { Open, Met, Failed };

JobRef target_of(const Condition& condition) {
    if (!condition.task) return {condition.job};
    return {condition.job, IndexSet{{*condition.task, *condition.task}}};
}

bool is_in_memory(const State& state, JobId id) {
    return state.jobs.find(id) != nullptr || state.jobs.array(id) != nullptr;
}

const Past* past_of(const Condition& condition, const Pasts& pasts) {
    const auto past = pasts.find(to_string(target_of(condition)));
    return past == pasts.end() ? nullptr : &past->second;
}

Progress progress_of(const Job& job) { return {job.run ? std::optional{job.run->started} : std::nullopt}; }

/// Nothing if there is no such job. `ended` is what is known of it if it is not in memory.
std::optional<Progress> progress_of(const State& state, JobId id, std::optional<std::uint32_t> task,
                                    const Past* ended) {
    const LiveArray* const array = state.jobs.array(id);
    const Job* const own = state.jobs.find(id);
    if (array != nullptr) ended = &array->ended;
    if (task) {
        if (ended != nullptr && ended->completed_tasks.contains(*task)) return Progress{ended->last_start, true, true};
        if (ended != nullptr && ended->unsuccessful_tasks.contains(*task))
            return Progress{ended->last_start, true, false};
        if (array == nullptr) return std::nullopt;
        if (const auto record = array->tasks.find(*task); record != array->tasks.end())
            return progress_of(*state.jobs.find(record->second));
        return own != nullptr && own->array->range.contains(*task) ? std::optional{Progress{}} : std::nullopt;
    }
    if (array != nullptr) return Progress{array->running == array->records ? std::optional{state.now} : std::nullopt};
    if (own != nullptr) return progress_of(*own);
    if (ended == nullptr || ended->empty()) return std::nullopt;
    return Progress{ended->last_start, true, ended->unsuccessful == 0};
}

/// The task of the same index, or for want of one the whole array.
Progress corresponding_progress(const State& state, const Job& job, JobId target, const Past* ended) {
    std::optional<Progress> progress;
    if (job.array) {
        // The tasks that are left in a range all stand alike, so one speaks for all.
        progress = progress_of(state, target, job.array->task ? *job.array->task : job.array->range.front(), ended);
    }
    return progress ? *progress : progress_of(state, target, std::nullopt, ended).value_or(Progress{});
}

Fate judge(const State& state, const Job& job, Condition& condition, const Past* ended) {
    const bool corresponds = condition.kind == DependencyKind::AfterCorr && !condition.task;
    const Progress progress = corresponds
                                  ? corresponding_progress(state, job, condition.job, ended)
                                  : progress_of(state, condition.job, condition.task, ended).value_or(Progress{});
    if (condition.kind == DependencyKind::After) {
        // The clock may have been set back since that start.
        if (progress.started && !condition.due)
            condition.due = std::min(*progress.started, state.now) + condition.delay;
        return condition.due && *condition.due <= state.now ? Fate::Met : Fate::Open;
    }
    if (!progress.has_ended) return Fate::Open;
    const bool wants_success = condition.kind != DependencyKind::AfterNotOk;
    return condition.kind == DependencyKind::AfterAny || progress.has_succeeded == wants_success ? Fate::Met
                                                                                                 : Fate::Failed;
}

/// Applies `fate_of` to each condition that is still open.
template <class FateOf>
void settle(State& state, Job& job, FateOf fate_of) {
    if (!job.dependency) return;
    bool has_changed = false;
    std::vector<Condition>& conditions = job.dependency->conditions;
    std::vector<Condition> left;
    for (Condition& condition : conditions) {
        const bool was_due = condition.due.has_value();
        const Fate fate = condition.failed ? Fate::Open : fate_of(condition);
        has_changed = has_changed || fate != Fate::Open || condition.due.has_value() != was_due;
        if (fate == Fate::Failed) condition.failed = true;
        if (fate != Fate::Met) left.push_back(condition);
    }
    if (!has_changed) return;
    if (left.empty() || (job.dependency->any && left.size() < conditions.size()))
        job.dependency.reset();
    else
        conditions = std::move(left);
    state.jobs.touch(job);
    state.to_review.push_back(job.id);
}

/// Splits off the tasks of a range whose corresponding tasks in `target` have fared differently from
/// the rest's. Returns their records.
std::vector<JobId> split_corresponding(State& state, Job& range, JobId target, const Past* ended) {
    const auto corresponds = [&](const Condition& each) {
        return each.kind == DependencyKind::AfterCorr && each.job == target && !each.task && !each.failed;
    };
    if (const LiveArray* const array = state.jobs.array(target)) ended = &array->ended;
    if (!range.is_range() || !range.dependency || ended == nullptr ||
        std::ranges::none_of(range.dependency->conditions, corresponds))
        return {};

    std::vector<JobId> parts;
    for (const IndexSet* const fared : {&ended->unsuccessful_tasks, &ended->completed_tasks}) {
        const IndexSet alike = range.array->range & *fared;
        if (alike == range.array->range) break;
        for (const std::uint32_t task : alike.to_vector())
            parts.push_back(state.jobs.split(range, IndexSet{{task, task}}).id);
    }
    return parts;
}

void judge_target(State& state, Job& job, JobId target, const Past* ended) {
    const auto judge_one = [&](Job& each) {
        settle(state, each, [&](Condition& condition) {
            return condition.job == target ? judge(state, each, condition, ended) : Fate::Open;
        });
    };
    for (const JobId id : split_corresponding(state, job, target, ended)) {
        Job& part = *state.jobs.find(id);
        judge_one(part);
        watch(state, part);
        state.to_review.push_back(id);
    }
    judge_one(job);
}

void notify(State& state, JobId target, std::int64_t task, const Past* ended, bool is_last) {
    const auto place = state.watchers.by_target.find({target, task});
    if (place == state.watchers.by_target.end()) return;
    const std::set<JobId> watchers = place->second;
    if (is_last) state.watchers.by_target.erase(place);
    for (const JobId id : watchers) {
        if (Job* const job = state.jobs.find(id)) judge_target(state, *job, target, ended);
    }
}

/// Lets the first of the singletons go, if no job of their name is ahead of it or running.
void release_singletons(State& state, Watchers::Namesakes& namesakes) {
    while (!namesakes.waiting.empty()) {
        Job& first = *state.jobs.find(*namesakes.waiting.begin());
        const bool is_blocked = std::ranges::any_of(namesakes.all, [&](JobId id) {
            const Job& other = *state.jobs.find(id);
            return other.submission() != first.submission() && (other.run || other.submission() < first.submission());
        });
        if (is_blocked && first.dependency) return;
        namesakes.waiting.erase(first.id);
        settle(state, first, [](const Condition& condition) {
            return condition.kind == DependencyKind::Singleton ? Fate::Met : Fate::Open;
        });
    }
}

void join_namesakes(State& state, const Job& job, bool is_singleton) {
    auto& by_name = state.watchers.by_name;
    if (by_name.empty() && !is_singleton) return;
    const std::pair key{job.owner().uid, job.request().name};
    auto place = by_name.find(key);
    if (place == by_name.end()) {
        if (!is_singleton) return;
        place = by_name.try_emplace(key).first;
        for (const JobId id : state.jobs.owners().at(key.first).jobs) {
            if (state.jobs.find(id)->request().name == key.second) place->second.all.insert(id);
        }
    }
    place->second.all.insert(job.id);
    if (!is_singleton) return;
    place->second.waiting.insert(job.id);
    release_singletons(state, place->second);
}

}  // namespace

std::vector<JobRef> ended_targets(const State& state, std::string_view dependency) {
    if (dependency.empty()) return {};
    return ended_targets(state, parse_dependency(dependency).value_or(Dependency{}));
}

std::vector<JobRef> ended_targets(const State& state, const Dependency& dependency) {
    std::vector<JobRef> refs;
    for (const Condition& condition : dependency.conditions) {
        if (condition.kind != DependencyKind::Singleton && !is_in_memory(state, condition.job))
            refs.push_back(target_of(condition));
    }
    return refs;
}

Verdict<Boxed<Dependency>> admit_dependency(const State& state, std::string_view text, const Pasts& pasts) {
    if (text.empty()) return {};
    auto dependency = parse_dependency(text);
    if (!dependency) return refuse(Denial::DependencyProblem, dependency.error().cause());
    if (dependency->conditions.empty()) return {};
    for (Condition& condition : dependency->conditions) {
        if (condition.kind == DependencyKind::Singleton) continue;
        if (!progress_of(state, condition.job, condition.task, past_of(condition, pasts))) {
            return refuse(Denial::DependencyProblem, state.no_such_job(target_of(condition)));
        }
        condition.whole_array = !condition.task && state.jobs.array(condition.job) != nullptr;
    }
    return Boxed{std::move(*dependency)};
}

bool is_circular(const State& state, const Job& job, const Dependency& dependency) {
    std::vector<const Dependency*> to_follow{&dependency};
    std::unordered_set<JobId> seen;
    while (!to_follow.empty()) {
        const Dependency& next = *to_follow.back();
        to_follow.pop_back();
        for (const Condition& condition : next.conditions) {
            for (const JobId id : state.jobs.named(target_of(condition))) {
                if (id == job.id) return true;
                const Job& target = *state.jobs.find(id);
                if (target.dependency && seen.insert(id).second) to_follow.push_back(&*target.dependency);
            }
        }
    }
    return false;
}

void judge_dependency(State& state, Job& job, const Pasts& pasts) {
    std::vector<JobId> records{job.id};
    if (job.dependency) {
        for (const Condition& condition : job.dependency->conditions) {
            if (condition.kind != DependencyKind::AfterCorr) continue;
            std::ranges::copy(split_corresponding(state, job, condition.job, past_of(condition, pasts)),
                              std::back_inserter(records));
        }
    }
    for (const JobId id : records) {
        Job& record = *state.jobs.find(id);
        settle(state, record, [&](Condition& condition) {
            return condition.kind == DependencyKind::Singleton
                       ? Fate::Open
                       : judge(state, record, condition, past_of(condition, pasts));
        });
        watch(state, record);
        if (id != job.id) state.to_review.push_back(id);
    }
}

void watch(State& state, const Job& job) {
    bool is_singleton = false;
    for (const Condition& condition :
         job.dependency ? std::span{job.dependency->conditions} : std::span<const Condition>{}) {
        if (condition.kind == DependencyKind::Singleton) is_singleton = true;
        if (!is_in_memory(state, condition.job)) continue;
        const auto watch_for = [&](std::int64_t task) {
            state.watchers.by_target[{condition.job, task}].insert(job.id);
        };
        watch_for(condition.task ? *condition.task : Watchers::whole);
        if (condition.kind == DependencyKind::AfterCorr && !condition.task && job.array) {
            watch_for(job.array->task ? *job.array->task : Watchers::each_task);
        }
    }
    join_namesakes(state, job, is_singleton);
}

void reconsider_namesakes(State& state, const Job& job) {
    if (auto* const namesakes = find_in(state.watchers.by_name, {job.owner().uid, job.request().name}))
        release_singletons(state, *namesakes);
}

void leave_namesakes(State& state, const Job& job) {
    auto& by_name = state.watchers.by_name;
    const auto place = by_name.empty() ? by_name.end() : by_name.find({job.owner().uid, job.request().name});
    if (place == by_name.end()) return;
    place->second.all.erase(job.id);
    place->second.waiting.erase(job.id);
    release_singletons(state, place->second);
    if (place->second.all.empty()) by_name.erase(place);
}

std::optional<Time> expire_delays(State& state, Job& job) {
    settle(state, job, [&](const Condition& condition) {
        return condition.due && *condition.due <= state.now ? Fate::Met : Fate::Open;
    });
    std::optional<Time> next;
    if (!job.dependency) return next;
    for (const Condition& condition : job.dependency->conditions) {
        if (condition.due) next = std::min(next.value_or(Time::max()), *condition.due);
    }
    return next;
}

bool can_never_be_met(const Dependency& dependency) {
    return dependency.any ? std::ranges::all_of(dependency.conditions, &Condition::failed)
                          : std::ranges::any_of(dependency.conditions, &Condition::failed);
}

void announce_start(State& state, const Job& job) {
    if (!job.array || job.id != job.submission()) notify(state, job.id, Watchers::whole, nullptr, false);
    if (!job.array) return;
    notify(state, job.submission(), *job.array->task, nullptr, false);
    const LiveArray& array = *state.jobs.array(job.submission());
    if (array.running == array.records) notify(state, job.submission(), Watchers::whole, nullptr, false);
}

void announce_end(State& state, const Job& job, const Past* array) {
    leave_namesakes(state, job);
    auto& by_target = state.watchers.by_target;
    if (by_target.empty()) return;
    if (!job.array || job.id != job.submission()) {
        Past own;
        own.add(job, 0);
        notify(state, job.id, Watchers::whole, &own, true);
        by_target.erase(by_target.lower_bound({job.id, Watchers::each_task}),
                        by_target.upper_bound({job.id, IndexSet::limit}));
    }
    if (!job.array) return;

    const JobId id = job.submission();
    const IndexSet tasks = job.array->task ? IndexSet{{*job.array->task, *job.array->task}} : job.array->range;
    std::vector<std::int64_t> watched;
    const auto last = by_target.upper_bound({id, tasks.back()});
    for (auto each = by_target.lower_bound({id, tasks.front()}); each != last; ++each) {
        if (tasks.contains(each->first.second)) watched.push_back(each->first.second);
    }
    for (const std::int64_t task : watched) notify(state, id, task, array, true);
    notify(state, id, Watchers::each_task, array, false);

    const LiveArray* const live = state.jobs.array(id);
    if (live == nullptr || (!job.run && live->running == live->records))
        notify(state, id, Watchers::whole, array, false);
    if (live == nullptr)
        by_target.erase(by_target.lower_bound({id, Watchers::each_task}), by_target.upper_bound({id, IndexSet::limit}));
}

}  // namespace berth
