/// The files of a cgroup's folder.
#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace berth {

/// Trimmed. Empty if there is no such file.
std::string read_control(const std::string& folder, std::string_view name);
Result<> write_control(const std::string& folder, std::string_view name, std::string_view value);
bool has_control(const std::string& folder, std::string_view name);

/// The cgroup's own processes, as far as this PID namespace can see them.
std::vector<pid_t> members_of(const std::string& folder);

}  // namespace berth
