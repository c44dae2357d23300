/// Names of a job's input and output files: "slurm-%j.out", "%x_%A_%3a.err".
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/ids.h"

namespace berth {

/// What the letters of a pattern stand for.
struct PatternValues {
    JobId job{};
    JobId array{};  // Outside an array, the job itself.
    std::optional<std::uint32_t> task;
    std::string_view job_name;
    std::string_view user;
    std::optional<std::string_view> node;  // Unset, %N stays as it is.
    std::optional<StepId> step;            // Unset for a batch script.
    std::uint32_t node_place = 0;
    std::uint32_t rank = 0;
};

std::string expand_file_pattern(std::string_view pattern, const PatternValues& values);

/// Whether a step's tasks may not all get the same name: the pattern has %t, %n or %N.
bool varies_by_task(std::string_view pattern);

}  // namespace berth
