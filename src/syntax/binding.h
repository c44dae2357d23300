/// The values of --cpu-bind and --gpu-bind: "verbose,cores", "mask_cpu:0xf*2,0xf0", "per_task:2".
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "syntax/index_set.h"

namespace berth {

/// For the sets of a list, with its repetitions written out.
inline constexpr std::size_t max_binding_sets = 4096;

/// `Binding` in proto/tasks.proto says what each kind means, and has the same numbers.
struct TaskBinding {
    enum class Kind : std::uint8_t { Default, None, Threads, Cores, Sockets, Listed, PerTask, Single };

    Kind kind = Kind::Default;
    std::vector<IndexSet> sets;
    std::uint32_t count = 0;
    bool is_verbose = false;

    bool operator==(const TaskBinding&) const = default;
};

Result<TaskBinding> parse_cpu_binding(std::string_view text);
Result<TaskBinding> parse_gpu_binding(std::string_view text);

}  // namespace berth
