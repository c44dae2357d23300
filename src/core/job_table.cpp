#include "core/job_table.h"

#include <algorithm>

#include "api/convert.h"
#include "base/containers.h"

namespace berth {
namespace {

/// Whether `test` holds for some record of the array that `ref` names.
template <class Test>
bool any_record(const LiveArray& array, const Job* own, const JobRef& ref, Test test) {
    if (own != nullptr && own->is_range() && names(ref, *own) && test(own->id)) return true;
    if (ref.tasks && ref.tasks->empty()) return false;
    const auto last = ref.tasks ? array.tasks.upper_bound(ref.tasks->back()) : array.tasks.end();
    for (auto task = array.tasks.lower_bound(ref.tasks ? ref.tasks->front() : 0); task != last; ++task) {
        if ((!ref.tasks || ref.tasks->contains(task->first)) && test(task->second)) return true;
    }
    return false;
}

}  // namespace

std::deque<JobId> JobTable::ids() const {
    std::deque<JobId> ids;
    jobs_.visit_from({}, [&](JobId id, const Job& /*job*/) {
        ids.push_back(id);
        return true;
    });
    return ids;
}

LiveArray* JobTable::array(JobId id) { return find_in(arrays_, id); }
const LiveArray* JobTable::array(JobId id) const { return find_in(arrays_, id); }

std::vector<JobId> JobTable::named(const JobRef& ref) const {
    std::vector<JobId> ids;
    if (const LiveArray* const live = array(ref.id)) {
        any_record(*live, find(ref.id), ref, [&](JobId id) {
            ids.push_back(id);
            return false;
        });
    } else if (has_any(ref)) {
        ids.push_back(ref.id);
    }
    return ids;
}

bool JobTable::has_any(const JobRef& ref) const {
    const LiveArray* const live = array(ref.id);
    if (live == nullptr) return !ref.tasks && find(ref.id) != nullptr;
    return any_record(*live, find(ref.id), ref, [](JobId) { return true; });
}

void JobTable::revise(Job& job, JobSpec spec) {
    job.spec = pack(std::move(spec));
    specs_.take(job.spec);
    revised_.push_back(job.id);
}

void JobTable::revise(Job& job, JobFiles files) {
    job.files = pack(std::move(files));
    files_.take(job.files);
    revised_.push_back(job.id);
}

void JobTable::tidy() {
    specs_.tidy();
    files_.tidy();
}

Job& JobTable::add(Job job) {
    const JobId id = job.id;
    specs_.take(job.spec);
    files_.take(job.files);
    Owner& owner = owners_[job.owner().uid];
    owner.name = job.owner().user;
    owner.jobs.insert(owner.jobs.end(), id);
    if (job.array) {
        LiveArray& live = arrays_[job.array->array];
        ++live.records;
        if (job.array->task) live.tasks.emplace_hint(live.tasks.end(), *job.array->task, id);
    }
    task_count_ += berth::task_count(job);
    return jobs_.add(id, std::make_unique<Job>(std::move(job)));
}

Job& JobTable::split(Job& range, const IndexSet& tasks) {
    touch(range);
    const bool is_single = tasks.front() == tasks.back();
    IndexSet rest = std::exchange(range.array->range, {});
    if (is_single)
        rest.erase(tasks.front());
    else
        rest = rest - tasks;

    const auto assign = [&](ArrayPart& part) {
        if (is_single)
            part.task = tasks.front();
        else
            part.range = tasks;
    };
    if (rest.empty()) {
        assign(*range.array);
        if (is_single) arrays_.at(range.submission()).tasks.emplace(tasks.front(), range.id);
        return range;
    }
    Job part = range;
    range.array->range = std::move(rest);
    part.id = take_id();
    assign(*part.array);
    task_count_ -= tasks.size();
    touch(part);
    return add(std::move(part));
}

Job JobTable::remove(JobId id) {
    Job job = std::move(*jobs_.take(id));
    const auto owner = owners_.find(job.owner().uid);
    owner->second.jobs.erase(id);
    if (owner->second.jobs.empty()) owners_.erase(owner);
    if (job.array) {
        LiveArray& live = arrays_.at(job.array->array);
        --live.records;
        if (job.array->task) live.tasks.erase(*job.array->task);
        live.ended.add(job, 0);
    }
    task_count_ -= berth::task_count(job);
    return job;
}

Past JobTable::drop_array(JobId id) { return std::move(arrays_.extract(id).mapped().ended); }

void JobTable::collect_touched(Changes& changes) {
    std::ranges::copy(std::exchange(revised_, {}), std::back_inserter(changes.revised));
    sort_and_unique(touched_);
    for (const JobId id : touched_) {
        if (const Job* const job = find(id)) changes.jobs.push_back(*job);
    }
    touched_.clear();
}

void JobTable::forget_touched() {
    revised_.clear();
    touched_.clear();
}

}  // namespace berth
