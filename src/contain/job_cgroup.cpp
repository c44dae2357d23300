#include "contain/job_cgroup.h"

#include <fcntl.h>
#include <linux/sched.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include <fmt/format.h>

#include "base/fd.h"
#include "base/text.h"
#include "contain/control_file.h"

namespace berth {
namespace {

std::string in_bytes(Mebibytes size) { return fmt::to_string(size.count() << 20); }

/// A process cannot fork its way out of either kind of kill.
void kill_members(const std::string& folder) {
    if (write_control(folder, "cgroup.kill", "1")) return;
    std::ignore = write_control(folder, "freezer.state", "FROZEN");
    for (const pid_t member : members_of(folder)) ::kill(member, SIGKILL);
    std::ignore = write_control(folder, "freezer.state", "THAWED");
}

/// A job of root's may have made cgroups of its own.
bool dissolve(const std::string& folder) {
    if (::rmdir(folder.c_str()) == 0 || errno == ENOENT) return true;
    kill_members(folder);
    std::error_code gone;
    for (const auto& entry : std::filesystem::directory_iterator{folder, gone}) {
        if (entry.is_directory(gone)) dissolve(entry.path());
    }
    return ::rmdir(folder.c_str()) == 0;
}

}  // namespace

JobCgroup::JobCgroup(const Hierarchy& hierarchy, const std::string& name, Bounds bounds) : bounds_{std::move(bounds)} {
    const auto beneath = [&](const std::string& parent, bool is_needed) -> std::string {
        if (parent.empty() || !is_needed) return "";
        std::string folder = fmt::format("{}/{}", parent, name);
        if (std::ranges::count(folders_, folder) == 0) folders_.push_back(folder);
        return folder;
    };
    own_ = {hierarchy.is_v2, beneath(hierarchy.tracking, true), beneath(hierarchy.memory, bounds_.memory.has_value()),
            beneath(hierarchy.cpuset, !bounds_.cpus.empty()), beneath(hierarchy.devices, !bounds_.forbidden.empty())};
}

Result<> JobCgroup::create() const {
    for (const std::string& folder : folders_) {
        if (::mkdir(folder.c_str(), 0755) == 0) continue;
        if (errno != EEXIST || !dissolve(folder) || ::mkdir(folder.c_str(), 0755) != 0)
            return fail_errno("cannot make " + folder);
    }
    if (!own_.cpuset.empty()) BERTH_TRY(bound_cpus());
    if (!own_.memory.empty()) BERTH_TRY(bound_memory());
    if (own_.devices.empty()) return {};
    return (own_.is_v2 ? forbid_by_program : forbid_by_list)(own_.devices, bounds_.forbidden);
}

Result<> JobCgroup::bound_cpus() const {
    // On v1 a cpuset begins without memory nodes, and so can take no process.
    if (!own_.is_v2) BERTH_TRY(write_control(own_.cpuset, "cpuset.mems", read_control(own_.cpuset, "../cpuset.mems")));
    return write_control(own_.cpuset, "cpuset.cpus", bounds_.cpus.to_list());
}

Result<> JobCgroup::bound_memory() const {
    const std::string& folder = own_.memory;
    BERTH_TRY(write_control(folder, own_.is_v2 ? "memory.max" : "memory.limit_in_bytes", in_bytes(*bounds_.memory)));
    // A kernel that does not account for swap lacks the file.
    const char* const swap = own_.is_v2 ? "memory.swap.max" : "memory.memsw.limit_in_bytes";
    if (!bounds_.swap || !has_control(folder, swap)) return {};
    return write_control(folder, swap, in_bytes(own_.is_v2 ? *bounds_.swap : *bounds_.memory + *bounds_.swap));
}

// Moving a whole process takes a lock that stalls every fork on the host, for milliseconds. Being born
// in a cgroup (v2) does not, and neither does a thread that moves itself (v1).
Result<pid_t> JobCgroup::fork() const {
    pid_t child = 0;
    if (own_.is_v2) {
        const Fd folder = BERTH_TRY(open_file(own_.tracking, O_PATH | O_DIRECTORY));
        clone_args how{.flags = CLONE_INTO_CGROUP, .exit_signal = SIGCHLD, .cgroup = static_cast<__u64>(folder.get())};
        child = static_cast<pid_t>(::syscall(SYS_clone3, &how, sizeof how));
    } else {
        child = ::fork();
    }
    if (child < 0) return fail_errno("cannot start a process");
    return child;
}

Result<> JobCgroup::join() const {
    if (own_.is_v2) return {};
    for (const std::string& folder : folders_) BERTH_TRY(write_control(folder, "tasks", "0"));
    return {};
}

Result<> JobCgroup::adopt(pid_t process) const {
    for (const std::string& folder : folders_)
        BERTH_TRY(write_control(folder, "cgroup.procs", fmt::to_string(process)));
    return {};
}

std::uint64_t JobCgroup::memory_kills() const {
    if (own_.memory.empty()) return 0;
    constexpr std::string_view key = "oom_kill ";
    const std::string counts = read_control(own_.memory, own_.is_v2 ? "memory.events" : "memory.oom_control");
    for (const std::string_view line : split(counts, '\n')) {
        if (line.starts_with(key)) return parse_number<std::uint64_t>(line.substr(key.size())).value_or(0);
    }
    return 0;
}

Mebibytes JobCgroup::memory_peak() const {
    const auto bytes =
        parse_number<std::int64_t>(read_control(own_.memory, own_.is_v2 ? "memory.peak" : "memory.max_usage_in_bytes"));
    return Mebibytes{bytes.value_or(0) >> 20};  // v2 has kept it since Linux 5.19.
}

bool dissolve_cgroup(std::span<const std::string> folders) {
    return std::ranges::count_if(folders, dissolve) == std::ssize(folders);
}

}  // namespace berth
