/// Where in the kernel's cgroup trees an agent's jobs go: beneath the cgroups that it was started in.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

#include "model/rules.h"

namespace berth {

/// Each folder is empty if the host cannot do that part. On v2 the others are all the same.
struct Hierarchy {
    bool is_v2 = false;
    std::string tracking;  // On v1, the freezer's.
    std::string memory;
    std::string cpuset;
    std::string devices;

    bool operator==(const Hierarchy&) const = default;
};

/// From the text of /proc/PID/mountinfo and /proc/PID/cgroup. A host that has both versions has its controllers on v1.
Hierarchy parse_hierarchy(std::string_view mounts, std::string_view membership);

/// That of an agent or its shepherd, less what this user may not use.
Hierarchy find_hierarchy(pid_t process);

/// On v2 a cgroup cannot both hold processes and limit its children. This moves Berth's processes
/// into a leaf, and switches the controllers on if that leaves none behind.
void claim_hierarchy();

/// What of `wanted` is not enforced, and the way to get it.
std::optional<std::string> shortfall(const Hierarchy& hierarchy, const Containment& wanted);

}  // namespace berth
