/// The cgroup of one job on one host. On v1 that is a folder in each tree that it needs.
#pragma once

#include <sys/types.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "contain/device_filter.h"
#include "contain/hierarchy.h"
#include "syntax/index_set.h"

namespace berth {

/// What is empty or unset is not limited.
struct Bounds {
    IndexSet cpus;  // By the kernel's numbers.
    std::optional<Mebibytes> memory;
    std::optional<Mebibytes> swap;  // On top of `memory`.
    std::vector<Device> forbidden;
};

class JobCgroup {
public:
    /// Makes nothing yet. The bounds that the hierarchy cannot enforce are dropped.
    JobCgroup(const Hierarchy& hierarchy, const std::string& name, Bounds bounds);

    /// Takes the place of any that was left under the same name.
    Result<> create() const;

    const std::vector<std::string>& folders() const { return folders_; }
    bool hides_devices() const { return !own_.devices.empty(); }

    /// As fork(2). The child must call `join` before all else.
    Result<pid_t> fork() const;
    Result<> join() const;
    /// Moves in a process that was born elsewhere.
    Result<> adopt(pid_t process) const;

    /// How many processes the kernel has killed for want of memory.
    std::uint64_t memory_kills() const;
    Mebibytes memory_limit() const { return bounds_.memory.value_or(Mebibytes{}); }
    Mebibytes memory_peak() const;

private:
    Result<> bound_cpus() const;
    Result<> bound_memory() const;

    Hierarchy own_;
    Bounds bounds_;
    std::vector<std::string> folders_;
};

/// Removes the folders, or kills what keeps it from that. Call it until it returns true.
bool dissolve_cgroup(std::span<const std::string> folders);

}  // namespace berth
