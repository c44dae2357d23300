#include "guard/census.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <memory>

#include <fmt/core.h>

#include "base/fd.h"
#include "base/proc.h"
#include "base/process.h"
#include "base/text.h"

namespace berth::guard {
namespace {

constexpr std::size_t max_command_line = 16 << 10;
constexpr std::int64_t forked_without_exec = 0x40;  // The kernel's PF_FORKNOEXEC.
constexpr std::int64_t job_control_signals = 1 << (SIGTSTP - 1) | 1 << (SIGTTOU - 1);

/// A name is anyone's for the taking, so it only says whose program is worth looking at.
bool runs_shepherd(pid_t pid) {
    std::error_code gone;
    const std::string program = std::filesystem::read_symlink(fmt::format("/proc/{}/exe", pid), gone);
    const std::string shepherd = own_folder() + "/berth-shepherd";
    return program == shepherd || program == shepherd + " (deleted)";
}

/// `stat` is relative to `folder`. Nothing if the process has gone.
std::optional<Process> read_process(int folder, const std::string& stat, pid_t pid, Uid uid) {
    static const auto ticks_per_second = static_cast<double>(::sysconf(_SC_CLK_TCK));
    static const std::int64_t kib_per_page = ::sysconf(_SC_PAGESIZE) / 1024;
    const Fd file{::openat(folder, stat.c_str(), O_RDONLY | O_CLOEXEC)};
    std::array<char, 1024> bytes;
    const std::string_view line{
        bytes.data(), static_cast<std::size_t>(std::max<ssize_t>(0, ::read(file.get(), bytes.data(), bytes.size())))};
    const std::optional<StatLine> parsed = StatLine::parse(line);
    if (!parsed) return std::nullopt;

    using enum StatLine::Field;
    const StatLine& fields = *parsed;
    const auto cpu = [&](StatLine::Field user, StatLine::Field system) {
        return Seconds{static_cast<double>(fields[user] + fields[system]) / ticks_per_second};
    };
    const bool is_bare_fork = (fields[Flags] & forked_without_exec) != 0;
    return Process{
        .pid = pid,
        .parent = static_cast<pid_t>(fields[Parent]),
        .uid = uid,
        .birth = static_cast<std::uint64_t>(fields[StartTime]),
        .own_cpu = cpu(UserTime, SystemTime),
        .reaped_cpu = cpu(ChildrenUserTime, ChildrenSystemTime),
        .resident_kib = fields[ResidentPages] * kib_per_page,
        .is_bare_fork = is_bare_fork,
        .is_at_prompt = !is_bare_fork && fields[Terminal] != 0 && fields[Group] == pid &&
                        (fields[IgnoredSignals] & job_control_signals) == job_control_signals,
        .is_in_foreground = fields[Group] == fields[ForegroundGroup],
        .is_shepherd = uid == Uid::Root && fields.name() == "berth-shepherd" && runs_shepherd(pid),
    };
}

}  // namespace

Result<std::vector<Process>> take_census() {
    const std::unique_ptr<DIR, int (*)(DIR*)> folder{::opendir("/proc"), ::closedir};
    if (!folder) return fail_errno("cannot list /proc");
    std::vector<Process> census;
    while (const dirent* const entry = ::readdir(folder.get())) {
        const auto pid = parse_number<pid_t>(entry->d_name);
        // The folder is its user's even if the process forbids core dumps, which makes the files in it root's.
        struct stat status{};
        if (!pid || ::fstatat(::dirfd(folder.get()), entry->d_name, &status, 0) != 0) continue;
        if (auto process = read_process(::dirfd(folder.get()), fmt::format("{}/stat", *pid), *pid, Uid{status.st_uid}))
            census.push_back(*process);
    }
    return census;
}

bool is_still_there(const Process& process) {
    const std::string folder = fmt::format("/proc/{}", process.pid);
    struct stat status{};
    const auto now = read_process(AT_FDCWD, folder + "/stat", process.pid, process.uid);
    return now && now->birth == process.birth && ::stat(folder.c_str(), &status) == 0 &&
           Uid{status.st_uid} == process.uid;
}

std::int64_t own_kib(const Process& process) {
    const std::string sums = read_file(fmt::format("/proc/{}/smaps_rollup", process.pid), 1 << 16).value_or("");
    return kib_under("Pss:", sums).value_or(0) - kib_under("Pss_File:", sums).value_or(0);
}

std::string command_of(const Process& process) {
    const Result<Fd> file = open_file(fmt::format("/proc/{}/cmdline", process.pid), O_RDONLY);
    std::string line(max_command_line, '\0');
    line.resize(file ? std::max<ssize_t>(0, ::read(file->get(), line.data(), line.size())) : 0);
    line.erase(line.find_last_not_of('\0') + 1);
    std::vector<std::string> words;
    for (const std::string_view word : split(line, '\0')) words.push_back(shell_word(word));
    return join(words, " ");
}

Result<HostMemory> read_host_memory() {
    const std::string lines = BERTH_TRY(read_file("/proc/meminfo", 1 << 16));
    const auto total = kib_under("MemTotal:", lines);
    const auto available = kib_under("MemAvailable:", lines);
    if (!total || !available) return fail("/proc/meminfo does not say how much memory is available");
    return HostMemory{Mebibytes{*total / 1024}, Mebibytes{*available / 1024}};
}

}  // namespace berth::guard
