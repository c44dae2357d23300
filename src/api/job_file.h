/// The files that purged jobs go to: a line that names the format, then one `Jobs` message with their steps.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "api/history_query.h"
#include "base/result.h"

namespace berth {

/// In `folder`, which must exist, under a name made from the first job. It is on disk when this returns.
Result<> write_job_file(const std::string& folder, std::string_view cluster, std::span<const Job> jobs);

/// From one such file or all in a folder: the jobs that the query selects, each once, in the history's order.
Result<std::vector<Job>> read_job_files(const std::string& path, const HistoryQuery& query);

}  // namespace berth
