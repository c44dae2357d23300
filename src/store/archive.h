/// Reads the store on a connection of its own, so that no query holds up a commit.
#pragma once

#include <array>
#include <deque>
#include <string>
#include <vector>

#include "api/usage_sum.h"
#include "store/schema.h"

namespace berth {

/// How far a walk through the history has come.
struct Bookmark {
    using Key = std::array<std::int64_t, 3>;  // Submission, task, attempt.
    struct Span {
        Key after;
        Key last;
    };

    std::optional<std::deque<Span>> ahead;  // Unset before the first page.

    bool is_at_end() const { return ahead && ahead->empty(); }
};

class Archive {
public:
    static Result<Archive> open(const StoreAddress& address);

    /// All that a controller starts from.
    Result<Snapshot> snapshot(Time now);

    /// The jobs that `ref` names and that have ended, with up to `keep` of them whole.
    Result<Past> recall(const JobRef& ref, std::size_t keep);

    /// Reads a bounded number of rows, so a page may be empty though more follow.
    Result<std::vector<Job>> next_page(const HistoryQuery& query, Bookmark& bookmark);

    /// Adds a page of jobs to the sum. After the last it gives the report.
    Result<std::optional<UsageReport>> sum_page(UsageSum& sum, Bookmark& bookmark);

    /// The first few thousand jobs that ended before `cutoff`, with their steps. It leaves out those whose
    /// arrays are unfinished or unswept, and the last job of all, from which the next gets its id.
    Result<std::vector<Job>> expired(Time cutoff);

private:
    Result<std::vector<Capacity>> capacities(Interval period);

    explicit Archive(std::unique_ptr<Database> database) : database_{std::move(database)} {}

    std::unique_ptr<Database> database_;
};

}  // namespace berth
