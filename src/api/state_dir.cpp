#include "api/state_dir.h"

#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include <fmt/core.h>

#include "base/fd.h"
#include "base/process.h"
#include "base/text.h"

namespace berth {
namespace {

constexpr const char* system_dir = "/var/lib/berth";

/// With `mode` whatever the umask. A folder that is there keeps its own.
Result<> make_folder(const std::string& path, mode_t mode) {
    if (file_exists(path)) return {};
    if (const std::size_t slash = path.rfind('/'); slash != 0 && slash != path.npos)
        BERTH_TRY(make_folder(path.substr(0, slash), 0755));
    if ((::mkdir(path.c_str(), mode) != 0 && errno != EEXIST) || ::chmod(path.c_str(), mode) != 0)
        return fail_errno("cannot make " + path);
    return {};
}

}  // namespace

StateDir StateDir::own() {
    if (const auto named = own_variable("BERTH_STATE_DIR"); !named.empty()) return StateDir{std::string{named}};
    if (::geteuid() == 0) return StateDir{system_dir};
    if (const auto base = own_variable("XDG_STATE_HOME"); !base.empty()) return StateDir{fmt::format("{}/berth", base)};
    return StateDir{fmt::format("{}/.local/state/berth", own_variable("HOME"))};
}

StateDir StateDir::find() {
    StateDir dir = own();
    if (!own_variable("BERTH_STATE_DIR").empty() || file_exists(dir.client_socket())) return dir;
    return StateDir{system_dir};
}

std::string StateDir::file(std::string_view name) const { return fmt::format("{}/{}", path_, name); }

std::string StateDir::pid_file(Daemon daemon) const { return fmt::format("{}/{}.pid", path_, format_as(daemon)); }
std::string StateDir::log_file(Daemon daemon) const { return fmt::format("{}/{}.log", path_, format_as(daemon)); }

std::string StateDir::host() const { return file("hosts/" + (host_.empty() ? real_hostname() : host_)); }

StateDir StateDir::on(std::string host) const {
    StateDir there = *this;
    there.host_ = std::move(host);
    return there;
}

std::string StateDir::lock_file(Daemon daemon) const { return fmt::format("{}/{}.lock", spool(), format_as(daemon)); }

std::string StateDir::marker(Slot slot) const { return fmt::format("{}/{}.marker", spool(), std::to_underlying(slot)); }
std::string StateDir::shepherd_socket(Slot slot) const {
    return fmt::format("{}/{}.sock", spool(), std::to_underlying(slot));
}
std::string StateDir::door(Slot slot) const { return fmt::format("{}/{}.door", spool(), std::to_underlying(slot)); }
std::string StateDir::script(Slot slot) const {
    return fmt::format("{}/script{}", scripts(), std::to_underlying(slot));
}

Result<> make_folders(const StateDir& dir) {
    BERTH_TRY(make_folder(dir.path(), ::geteuid() == 0 ? 0755 : 0700));
    // Whoever can rename what is in the folder could put their own store in its place.
    struct stat status{};
    if (::stat(dir.path().c_str(), &status) != 0) return fail_errno(dir.path());
    if (status.st_uid != ::geteuid()) {
        return fail(dir.path() + " belongs to another user",
                    "set BERTH_STATE_DIR to a folder of your own, or unset it");
    }
    BERTH_TRY(make_folder(dir.store(), 0700));
    BERTH_TRY(make_folder(dir.spool(), 0700));
    return make_folder(dir.scripts(), 0711);
}

std::string real_hostname() {
    if (const std::string_view real = own_variable("BERTH_HOST"); !real.empty()) return std::string{real};
    utsname system{};
    ::uname(&system);
    return up_to_dot(system.nodename);
}

}  // namespace berth
