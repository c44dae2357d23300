/// Names of a job's input and output files: "slurm-%j.out", "%x_%A_%3a.err".
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/ids.h"

namespace berth {

/// What the letters of a pattern stand for, in a batch script's own files.
struct PatternValues {
    JobId job{};
    JobId array{};  // Outside an array, the job itself.
    std::optional<std::uint32_t> task;
    std::string_view job_name;
    std::string_view user;
    std::optional<std::string_view> node;  // Unset, %N stays as it is.
};

std::string expand_file_pattern(std::string_view pattern, const PatternValues& values);

}  // namespace berth
