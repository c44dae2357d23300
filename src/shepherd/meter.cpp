#include "shepherd/meter.h"

#include <unistd.h>

#include <algorithm>

#include <fmt/core.h>

#include "base/proc.h"
#include "shepherd/descendants.h"

namespace berth {
namespace {

std::chrono::microseconds to_duration(timeval time) {
    return Duration{time.tv_sec} + std::chrono::microseconds{time.tv_usec};
}

std::string read_of(pid_t pid, std::string_view name) {
    return read_file(fmt::format("/proc/{}/{}", pid, name), 1 << 20).value_or("");
}

}  // namespace

void Meter::sample(pid_t leader) {
    std::vector<pid_t> processes = descendants_of(leader);
    processes.push_back(leader);
    const std::chrono::microseconds tick{1'000'000 / ::sysconf(_SC_CLK_TCK)};
    of_living_ = {};
    std::uint64_t resident_kib = 0;
    for (const pid_t pid : processes) {
        const std::string status = read_of(pid, "status");
        const auto kib = [&](std::string_view name) -> std::uint64_t { return kib_under(name, status).value_or(0); };
        resident_kib += kib("VmRSS:");
        peak_kib_ = std::max({peak_kib_, resident_kib, kib("VmHWM:")});

        const std::string line = read_of(pid, "stat");
        const std::optional<StatLine> stat = StatLine::parse(line);
        if (!stat) continue;
        of_living_.user += ((*stat)[StatLine::UserTime] + (*stat)[StatLine::ChildrenUserTime]) * tick;
        of_living_.system += ((*stat)[StatLine::SystemTime] + (*stat)[StatLine::ChildrenSystemTime]) * tick;
    }
}

void Meter::count(const Death& death) {
    of_living_ = {};
    of_dead_.user += to_duration(death.used.ru_utime);
    of_dead_.system += to_duration(death.used.ru_stime);
    peak_kib_ = std::max<std::uint64_t>(peak_kib_, death.used.ru_maxrss);
}

Usage Meter::usage(const std::string& node, std::uint32_t rank) const {
    return {of_dead_.user + of_living_.user, of_dead_.system + of_living_.system, peak_kib_, rank, node, peak_kib_};
}

}  // namespace berth
