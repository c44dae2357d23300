#include "cli/berth/systemd.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include <fmt/core.h>

#include "api/daemon_lock.h"
#include "base/process.h"
#include "base/time.h"

namespace berth::cli {
namespace {

/// The one that the units name.
constexpr std::string_view units_folder = "/var/lib/berth";

bool systemctl(const char* verb, const std::string& unit) {
    std::vector<std::string> command{"systemctl", "--quiet", verb, unit};
    pid_t child = 0;
    int status = 0;
    return ::posix_spawnp(&child, "systemctl", nullptr, nullptr, pointers_to(command).data(), environ) == 0 &&
           ::waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

bool has_units(const StateDir& dir) {
    constexpr std::array prefixes{"/etc", "/usr/local/lib", "/usr/lib", "/lib"};
    return dir.path() == units_folder && file_exists("/run/systemd/system") &&
           std::ranges::any_of(prefixes, [](const char* prefix) {
               return file_exists(fmt::format("{}/systemd/system/berth-agent.service", prefix));
           });
}

Result<> start_unit(const StateDir& dir, Daemon daemon) {
    const std::string unit = fmt::format("berth-{}.service", format_as(daemon));
    // The controller's unit has started only once it has read the store, however long that takes.
    const bool is_started = systemctl("enable", unit) && systemctl("restart", unit);
    const auto deadline = std::chrono::steady_clock::now() + 10s;
    for (; is_started && std::chrono::steady_clock::now() < deadline; std::this_thread::sleep_for(5ms)) {
        if (BERTH_TRY(holder_of_role(dir, daemon))) return {};
    }
    return fail(unit + " did not start", fmt::format("`journalctl -u {}` says why", unit));
}

}  // namespace berth::cli
