/// berth portal: starts this host's portal if need be, and prints a link that signs its caller in.

#include "cli/berth/portal.h"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include <fmt/core.h>

#include "api/framing.h"
#include "api/portal_files.h"
#include "api/unix_socket.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/berth/daemons.h"
#include "cli/berth/subcommands.h"

namespace berth::cli {
namespace {

struct Options : Invocation {
    std::string user;
    bool stops = false;
};

constexpr Synopsis synopsis{"berth portal", "",
                            "Prints a link that signs you in to the web portal. It works once, within ten minutes.\n"
                            "If this host has no portal running, it first starts one.",
                            true};

constexpr auto flags = std::to_array<Flag<Options>>({
    {{"user", 'u', "USER", "for root: print that user's link"}, store<&Options::user>},
    {{"stop", 0, "", "stop the portal; the jobs of its desktops and apps go on"}, set<&Options::stops>},
});

/// The cluster's, if that is running or the caller could start it. Otherwise one of the caller's own.
PortalFiles files_of(const StateDir& dir) {
    PortalFiles files{dir.host()};
    struct stat folder{};
    if (connect_unix(files.socket()) || (::stat(files.folder.c_str(), &folder) == 0 && folder.st_uid == ::geteuid()))
        return files;
    return {fmt::format("{}/.local/state/berth-portal/{}", own_variable("HOME"), real_hostname())};
}

Result<std::string> say(const Fd& portal, const std::string& line) {
    BERTH_TRY(send_bytes(portal.get(), line + '\n'));
    return read_all(portal.get(), 1 << 16);
}

Result<int> portal(const Options& options) {
    if (options.stops && !options.user.empty())
        return fail("--user does not go with --stop", "one portal serves all users of this host");
    const StateDir dir = absolute(StateDir::find());
    const PortalFiles files = files_of(dir);
    if (options.stops) {
        fmt::print("{}\n", BERTH_TRY(stop_portal(files.folder)) ? "Stopped the portal." : "No portal was running.");
        return 0;
    }
    if (const auto pong = ping(dir, daemon_patience); !pong)
        return fail("no cluster answers in " + dir.path(), "`berth up` starts one");
    if (!connect_unix(files.socket())) {
        std::error_code made;
        std::filesystem::create_directories(files.folder, made);
        // Another may have started it meanwhile.
        const Result<> started = start_in_background("portal", {dir.path(), files.folder}, files.log());
        if (!started && !connect_unix(files.socket())) return std::unexpected{started.error()};
    }
    const std::string answer = BERTH_TRY(
        say(BERTH_TRY(connect_unix(files.socket())), fmt::format("{} {}", portal_link_word, printable(options.user))));
    if (!answer.starts_with("http")) return fail_with_lines(answer, "the portal does not answer");
    fmt::print("{}\n", answer);
    if (constexpr std::string_view loopback = "http://127.0.0.1:";
        answer.starts_with(loopback) && std::getenv("SSH_CONNECTION") != nullptr) {
        Console{"berth"}.advise(
            fmt::format("to open it from your own computer, first run there: ssh -N -L {0}:127.0.0.1:{0} {1}",
                        answer.substr(loopback.size(), answer.find("/#") - loopback.size()), real_hostname()));
    }
    return 0;
}

}  // namespace

Result<bool> stop_portal(const std::string& folder) {
    const Result<Fd> portal = connect_unix(PortalFiles{folder}.socket());
    if (!portal) return false;
    const std::string objection = BERTH_TRY(say(*portal, std::string{portal_stop_word}));
    if (!objection.empty()) return fail(objection);
    return true;
}

int run_portal(Arguments arguments) { return run_subcommand<Options>(synopsis, flags, arguments, portal); }

}  // namespace berth::cli
