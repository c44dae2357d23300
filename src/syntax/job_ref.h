/// How a user names jobs: "123", "123_4", "123_[1-5]", "123.batch".
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/ids.h"
#include "base/result.h"
#include "syntax/index_set.h"

namespace berth {

/// An array's own id, without tasks, names the whole array.
struct JobRef {
    JobId id{};
    std::optional<IndexSet> tasks;
    std::string step;

    bool operator==(const JobRef&) const = default;
};

Result<JobRef> parse_job_ref(std::string_view text);
std::string to_string(const JobRef& ref);

}  // namespace berth
