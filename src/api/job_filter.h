/// A request's filter, made ready to test many jobs.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "api/sight.h"

namespace berth {

namespace proto {
class JobFilter;
}

class JobFilter {
public:
    explicit JobFilter(const proto::JobFilter& message, Sight sight = {});

    /// One for each id that is named, ascending.
    std::vector<JobRef> refs() const;
    bool names_jobs() const { return !refs_.empty(); }
    bool names_users() const { return !users_.empty(); }
    bool names_states() const { return states_ != 0; }
    bool names_an_ending() const;

    bool passes_user(Uid uid, const std::string& name) const;
    bool passes_state(JobState state) const;
    bool passes_but_for_state(const Job& job) const;
    bool passes(const Job& job) const { return passes_state(job.state) && passes_but_for_state(job); }

    /// The tasks of a range that the filter names.
    IndexSet tasks_of(const Job& range) const;

private:
    using Names = std::set<std::string, std::less<>>;

    bool is_named(const Job& job) const;

    std::map<JobId, JobRef> refs_;
    std::uint64_t states_ = 0;
    Sight sight_;
    Names users_, groups_, accounts_, partitions_, names_, qos_, nodes_, licences_, wckeys_, reservations_;
};

}  // namespace berth
