#include "api/state_dir.h"

#include <sys/utsname.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

#include <fmt/core.h>

namespace berth {
namespace {

constexpr const char* system_dir = "/var/lib/berth";

std::string_view variable(const char* name) {
    const char* const value = std::getenv(name);
    return value != nullptr ? value : "";
}

}  // namespace

StateDir StateDir::own() {
    if (const auto named = variable("BERTH_STATE_DIR"); !named.empty()) return StateDir{std::string{named}};
    if (::geteuid() == 0) return StateDir{system_dir};
    if (const auto base = variable("XDG_STATE_HOME"); !base.empty()) return StateDir{fmt::format("{}/berth", base)};
    return StateDir{fmt::format("{}/.local/state/berth", variable("HOME"))};
}

StateDir StateDir::find() {
    StateDir dir = own();
    if (!variable("BERTH_STATE_DIR").empty() || ::access(dir.client_socket().c_str(), F_OK) == 0) return dir;
    return StateDir{system_dir};
}

std::string StateDir::file(std::string_view name) const { return fmt::format("{}/{}", path_, name); }

std::string StateDir::pid_file(Daemon daemon) const { return fmt::format("{}/{}.pid", path_, format_as(daemon)); }
std::string StateDir::log_file(Daemon daemon) const { return fmt::format("{}/{}.log", path_, format_as(daemon)); }

std::string StateDir::host() const { return file("hosts/" + real_hostname()); }
std::string StateDir::lock_file(Daemon daemon) const { return fmt::format("{}/{}.lock", spool(), format_as(daemon)); }

std::string StateDir::marker(Slot slot) const { return fmt::format("{}/{}.marker", spool(), std::to_underlying(slot)); }
std::string StateDir::shepherd_socket(Slot slot) const {
    return fmt::format("{}/{}.sock", spool(), std::to_underlying(slot));
}
std::string StateDir::door(Slot slot) const { return fmt::format("{}/{}.door", spool(), std::to_underlying(slot)); }
std::string StateDir::script(Slot slot) const {
    return fmt::format("{}/script{}", scripts(), std::to_underlying(slot));
}

std::string real_hostname() {
    if (const std::string_view real = variable("BERTH_HOST"); !real.empty()) return std::string{real};
    utsname system{};
    ::uname(&system);
    const std::string_view name = system.nodename;
    return std::string{name.substr(0, name.find('.'))};
}

}  // namespace berth
