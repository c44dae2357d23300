#include "contain/hierarchy.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "base/fd.h"
#include "base/process.h"
#include "base/text.h"
#include "contain/control_file.h"

namespace berth {
namespace {

constexpr std::string_view daemons_leaf = "/berth.daemons";

bool lists(std::string_view list, char separator, std::string_view item) {
    return std::ranges::count(split(list, separator), item) > 0;
}

/// The process's path in the tree of a v1 controller or, for no controller, in that of v2.
std::optional<std::string_view> path_in(std::string_view membership, std::string_view controller) {
    for (std::string_view line : split(membership, '\n')) {
        line.remove_prefix(line.find(':') + 1);
        const std::size_t colon = line.find(':');
        if (colon == line.npos) continue;
        if (controller.empty() ? colon == 0 : lists(line.substr(0, colon), ',', controller))
            return line.substr(colon + 1);
    }
    return std::nullopt;
}

/// A container may have only its own part of a tree mounted.
std::string folder_of(std::string_view mounts, std::string_view membership, std::string_view controller) {
    const auto path = path_in(membership, controller);
    if (!path || path->starts_with("/..")) return "";
    for (const std::string_view line : split(mounts, '\n')) {
        const std::vector<std::string_view> fields = split(line, ' ');
        if (fields.size() < 10) continue;
        const std::string_view type = fields[fields.size() - 3];
        if (controller.empty() ? type != "cgroup2" : type != "cgroup" || !lists(fields.back(), ',', controller))
            continue;
        const std::string_view root = fields[3] == "/" ? "" : fields[3];
        if (!fmt::format("{}/", *path).starts_with(fmt::format("{}/", root))) continue;
        const std::string_view below = path->substr(root.size());
        return fmt::format("{}{}", fields[4], below == "/" ? "" : below);
    }
    return "";
}

void move_own_programs(const std::string& from, const std::string& to) {
    const std::string own = own_folder();
    for (const pid_t member : members_of(from)) {
        std::error_code unreadable;
        if (std::filesystem::read_symlink(fmt::format("/proc/{}/exe", member), unreadable).parent_path() == own)
            std::ignore = write_control(to, "cgroup.procs", fmt::to_string(member));
    }
}

}  // namespace

Hierarchy parse_hierarchy(std::string_view mounts, std::string_view membership) {
    const auto folder = [&](std::string_view controller) { return folder_of(mounts, membership, controller); };
    Hierarchy old{false, folder("freezer"), folder("memory"), folder("cpuset"), folder("devices")};
    if (old != Hierarchy{}) return old;
    std::string unified = folder("");
    if (unified.ends_with(daemons_leaf)) unified.resize(unified.size() - daemons_leaf.size());
    return {!unified.empty(), unified, unified, unified, unified};
}

Hierarchy find_hierarchy(pid_t process) {
    const auto read = [&](std::string_view name) {
        return read_file(fmt::format("/proc/{}/{}", process, name), 64 << 20).value_or("");
    };
    Hierarchy found = parse_hierarchy(read("mountinfo"), read("cgroup"));
    for (std::string* const folder : {&found.tracking, &found.memory, &found.cpuset, &found.devices}) {
        if (::access(folder->c_str(), W_OK) != 0) folder->clear();
    }
    if (::geteuid() != 0) found.devices.clear();
    if (!found.is_v2) return found;
    if (found.tracking.empty()) return {};
    const std::string controllers = read_control(found.tracking, "cgroup.subtree_control");
    if (!lists(controllers, ' ', "memory")) found.memory.clear();
    if (!lists(controllers, ' ', "cpuset")) found.cpuset.clear();
    return found;
}

void claim_hierarchy() {
    const Hierarchy found = find_hierarchy(::getpid());
    if (!found.is_v2) return;
    const std::string& base = found.tracking;
    // The tree's root, which lacks this file, is exempt from the rule.
    if (has_control(base, "cgroup.type")) {
        const std::string leaf = fmt::format("{}{}", base, daemons_leaf);
        ::mkdir(leaf.c_str(), 0755);
        // Twice, since `berth up` may start the other daemon before it is moved itself.
        for (int pass = 0; pass < 2; ++pass) move_own_programs(base, leaf);
        if (!read_control(base, "cgroup.procs").empty()) return;
    }
    for (const char* const controller : {"+memory", "+cpuset"})
        std::ignore = write_control(base, "cgroup.subtree_control", controller);
}

std::optional<std::string> shortfall(const Hierarchy& hierarchy, const Containment& wanted) {
    std::vector<std::string_view> lacking;
    if (wanted.cores && hierarchy.cpuset.empty()) lacking.emplace_back("cores");
    if ((wanted.memory || wanted.swap) && hierarchy.memory.empty()) lacking.emplace_back("memory");
    if (wanted.devices && hierarchy.devices.empty()) lacking.emplace_back("devices");
    const std::string limits = fmt::format("jobs' limits are not enforced on {}", fmt::join(lacking, ", "));
    if (hierarchy.tracking.empty()) {
        return fmt::format("no cgroup can be made here, so {}a job's processes are tracked by descent alone",
                           lacking.empty() ? "" : limits + ", and ");
    }
    if (lacking.empty()) return std::nullopt;
    if (!hierarchy.is_v2) return limits + ": the cgroup controller is not mounted, or not writable";
    return limits + ": start Berth as root in a cgroup of its own, as with `systemd-run --scope -p Delegate=yes`";
}

}  // namespace berth
