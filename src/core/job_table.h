/// The unfinished jobs, found by id, owner or array, and which of them the store has yet to see.
#pragma once

#include <absl/container/btree_set.h>

#include <deque>
#include <map>
#include <memory>
#include <ranges>
#include <set>
#include <vector>

#include "core/shelf.h"
#include "model/records.h"
#include "sched/job_map.h"

namespace berth {

/// An array with some record that is unfinished.
struct LiveArray {
    std::map<std::uint32_t, JobId> tasks;  // Those that have records of their own.
    Past ended;
    std::uint32_t records = 0;
    std::uint32_t running = 0;  // Records that have started.
    std::uint32_t queued = 0;   // Records that the planner has.
    std::set<JobId> throttled;  // Records that wait for those two to be fewer.
};

class JobTable {
public:
    struct Owner {
        std::string name;
        absl::btree_set<JobId> jobs;
    };

    Job* find(JobId id) { return jobs_.find(id); }
    const Job* find(JobId id) const { return jobs_.find(id); }
    LiveArray* array(JobId id);
    const LiveArray* array(JobId id) const;
    std::size_t record_count() const { return jobs_.size(); }
    /// In the order of their ids. Adding or removing a job ends the view.
    auto all() const { return jobs_.values(); }
    /// Visits them in that order from `first` on, while `visit` returns true.
    void visit_from(JobId first, auto visit) const {
        jobs_.visit_from(first, [&](JobId /*id*/, const Job& job) { return visit(job); });
    }
    std::deque<JobId> ids() const;
    auto arrays() { return std::views::values(arrays_); }
    const std::map<Uid, Owner>& owners() const { return owners_; }

    /// The records that hold some job that `ref` names, the range first.
    std::vector<JobId> named(const JobRef& ref) const;
    bool has_any(const JobRef& ref) const;

    /// How many jobs are unfinished, counting each task of a range.
    std::uint64_t task_count() const { return task_count_; }

    /// Ids ascend and are never used again.
    JobId next_id() const { return JobId{last_id_ + 1}; }
    JobId take_id() { return JobId{++last_id_}; }
    void skip_ids_through(std::uint32_t id) { last_id_ = std::max(last_id_, id); }

    void revise(Job& job, JobSpec spec);
    void revise(Job& job, JobFiles files);
    /// Packs most of the specs and files that have been read. No reference to one may be held across this.
    void tidy();

    Job& add(Job job);

    /// Gives some of a range's tasks a record of their own, which is the range's if they are all of
    /// them. One task makes a task's record. More make a range that must end at once.
    Job& split(Job& range, const IndexSet& tasks);

    /// Takes out a job that has ended. Its array stays until `drop_array`.
    Job remove(JobId id);
    Past drop_array(JobId id);

    /// Notes that the job must be stored again.
    void touch(const Job& job) { touched_.push_back(job.id); }
    void collect_touched(Changes& changes);
    void forget_touched();

private:
    JobMap<Job> jobs_;
    std::map<JobId, LiveArray> arrays_;
    std::map<Uid, Owner> owners_;
    Shelf<JobSpec> specs_;
    Shelf<JobFiles> files_;
    std::vector<JobId> touched_;
    std::vector<JobId> revised_;
    std::uint64_t task_count_ = 0;
    std::uint32_t last_id_ = 0;
};

}  // namespace berth
