#include "shepherd/meter.h"

#include <unistd.h>

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "shepherd/descendants.h"

namespace berth {
namespace {

std::chrono::microseconds to_duration(timeval time) {
    return Duration{time.tv_sec} + std::chrono::microseconds{time.tv_usec};
}

std::string read_of(pid_t pid, std::string_view name) {
    return read_file(fmt::format("/proc/{}/{}", pid, name), 1 << 20).value_or("");
}

std::uint64_t kib_in(std::string_view status, std::string_view key) {
    const std::size_t found = status.find(key);
    if (found == status.npos) return 0;
    status.remove_prefix(found + key.size());
    return parse_number<std::uint64_t>(trim(status.substr(0, status.find("kB")))).value_or(0);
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
        resident_kib += kib_in(status, "\nVmRSS:");
        peak_kib_ = std::max({peak_kib_, resident_kib, kib_in(status, "\nVmHWM:")});

        // The second field is the program's name, which may hold anything. The numbers are those of proc(5).
        const std::string stat = read_of(pid, "stat");
        const std::vector<std::string_view> fields = split(std::string_view{stat}.substr(stat.rfind(')') + 1), ' ');
        const auto time_in = [&](std::size_t number) {
            return number - 2 < fields.size() ? parse_number<std::int64_t>(fields[number - 2]).value_or(0) * tick : 0us;
        };
        of_living_.user += time_in(14) + time_in(16);
        of_living_.system += time_in(15) + time_in(17);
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
