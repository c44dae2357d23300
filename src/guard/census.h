/// Reading the host's processes and memory from /proc.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/mebibytes.h"
#include "base/result.h"
#include "guard/process.h"

namespace berth::guard {

Result<std::vector<Process>> take_census();

/// Whether its id has not yet gone to another.
bool is_still_there(const Process& process);

/// As `Examiner::kib_of`.
std::int64_t own_kib(const Process& process);

/// Its words, quoted for a shell.
std::string command_of(const Process& process);

struct HostMemory {
    Mebibytes total;
    Mebibytes available;
};
Result<HostMemory> read_host_memory();

}  // namespace berth::guard
