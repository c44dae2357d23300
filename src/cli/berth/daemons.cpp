#include "cli/berth/daemons.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include <fmt/format.h>

#include "api/convert.h"
#include "api/daemon_lock.h"
#include "api/framing.h"
#include "api/trust_files.h"
#include "api/unix_socket.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/berth/systemd.h"
#include "contain/hierarchy.h"

namespace berth::cli {

namespace {

Result<> start_daemon(const StateDir& dir, Daemon daemon, std::span<const std::string> site) {
    std::vector<std::string> words{dir.path()};
    if (daemon == Daemon::Controller) words.insert(words.end(), site.begin(), site.end());
    return start_in_background(format_as(daemon), std::move(words), dir.log_file(daemon));
}

}  // namespace

Result<> start_in_background(std::string_view daemon, std::vector<std::string> words, const std::string& log_file) {
    words.insert(words.begin(), {"berthd", std::string{daemon}});
    const Fd nothing = BERTH_TRY(open_file("/dev/null", O_RDONLY));
    const Fd log = BERTH_TRY(open_file(log_file, O_RDWR | O_CREAT | O_APPEND, 0600));
    const off_t earlier_lines = ::lseek(log.get(), 0, SEEK_END);

    Pipe word = BERTH_TRY(make_pipe());
    BERTH_TRY(spawn(std::move(words), {nothing.get(), Fd{std::move(word.writer)}.get(), log.get()}));
    if (read_all(word.reader.get(), 64) == "ready\n") return {};

    ::lseek(log.get(), earlier_lines, SEEK_SET);
    return fail(fmt::format("the {} did not start", daemon),
                std::string{trim(read_all(log.get(), 1 << 20).value_or(""))});
}

StateDir absolute(const StateDir& dir) {
    std::error_code error;
    const std::filesystem::path path =
        std::filesystem::weakly_canonical(std::filesystem::absolute(dir.path(), error), error);
    return error ? dir : StateDir{path.string()};
}

std::vector<std::string> noted_site(const StateDir& dir) {
    const std::string note = read_file(configuration_note(dir), 1 << 16).value_or("");
    const std::vector<std::string_view> lines = split(note, '\n');
    return {lines.begin(), lines.end()};
}

Result<Fd> take_turn(const StateDir& dir) {
    BERTH_TRY(make_folders(dir));
    Fd turn = BERTH_TRY(open_file(dir.spool() + "/up.lock", O_RDWR | O_CREAT, 0600));
    if (::flock(turn.get(), LOCK_EX) != 0) return fail_errno("cannot lock " + dir.spool());
    return turn;
}

// A daemon that was killed a moment ago may still hold its role at first.
Result<proto::Pong> revive(const StateDir& dir, std::span<const std::string> site) {
    const TrustFiles files{dir};
    const bool is_member = files.is_member();
    const bool has_controller = !is_member || files.has_controller();
    const bool uses_systemd = is_member && has_units(dir);
    auto deadline = std::chrono::steady_clock::now() + daemon_patience;
    for (int starts = 0; starts < 6; std::this_thread::sleep_for(2ms)) {
        for (const Daemon daemon : {Daemon::Controller, Daemon::Agent}) {
            if ((daemon == Daemon::Controller && !has_controller) || BERTH_TRY(holder_of_role(dir, daemon))) continue;
            BERTH_TRY(uses_systemd ? start_unit(dir, daemon) : start_daemon(dir, daemon, site));
            deadline = std::chrono::steady_clock::now() + daemon_patience;
            ++starts;
        }
        const auto pong = ping(dir, daemon_patience);
        const bool is_late = std::chrono::steady_clock::now() >= deadline;
        if (pong && (is_member || pong->configuration() == (site.empty() ? "" : site.front()))) return *pong;
        if (pong) {
            BERTH_TRY(stop_daemon(dir, Daemon::Controller, daemon_patience));
        } else if (const Denial denial = pong.error().denial;
                   denial == Denial::AccessDenied || (is_late && !has_controller && denial == Denial::Unavailable)) {
            return fail("the agent runs, but has no controller", pong.error().hint);
        } else if (is_late) {
            for (const Daemon daemon : {Daemon::Agent, Daemon::Controller}) BERTH_TRY(stop_daemon(dir, daemon, 0s));
        }
    }
    return fail("the daemons start but do not answer",
                uses_systemd
                    ? "see `journalctl -u 'berth-*'`"
                    : fmt::format("see {} and {}", dir.log_file(Daemon::Controller), dir.log_file(Daemon::Agent)));
}

void print_advice(const StateDir& dir, const std::optional<Containment>& wanted) {
    const pid_t agent = holder_of_role(dir, Daemon::Agent).value_or(std::nullopt).value_or(0);
    if (const auto lacking = wanted && agent > 0 ? shortfall(find_hierarchy(agent), *wanted) : std::nullopt)
        fmt::print("Note: {}.\n", *lacking);
    if (std::ranges::count(split(own_variable("PATH"), ':'), own_folder()) == 0)
        fmt::print("To put sbatch and the other commands on PATH, run: eval \"$({}/berth env)\"\n", own_folder());
}

Result<std::string> run_berthd(std::vector<std::string> arguments, std::string_view input) {
    arguments.insert(arguments.begin(), "berthd");
    const Finished finished = BERTH_TRY(run_to_end(own_folder() + "/berthd", std::move(arguments), {}, input));
    if (!finished.has_succeeded) return fail_with_lines(trim(finished.output), "berthd was killed");
    return std::string{trim(finished.output)};
}

std::unexpected<Error> fail_with_lines(std::string_view text, std::string_view if_empty) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    return fail(std::string{text.empty() ? if_empty : text.substr(0, end)}, std::string{trim(text.substr(end))});
}

Result<bool> stop_daemon(const StateDir& dir, Daemon daemon, std::chrono::milliseconds grace) {
    const std::optional<pid_t> process = BERTH_TRY(holder_of_role(dir, daemon));
    if (!process) return false;
    if (*process <= 0)
        return fail(fmt::format("the {} runs in another container, and can be stopped only there", format_as(daemon)));
    if (::kill(*process, SIGTERM) != 0 && errno != ESRCH)
        return fail_errno(fmt::format("cannot stop the {}", format_as(daemon)));
    const auto start = std::chrono::steady_clock::now();
    while (BERTH_TRY(holder_of_role(dir, daemon)) == process) {
        const auto waited = std::chrono::steady_clock::now() - start;
        if (waited > grace + 30s)
            return fail(fmt::format("the {}, process {}, does not end", format_as(daemon), *process),
                        "it may be waiting for a disk");
        if (waited >= grace) ::kill(*process, SIGKILL);
        std::this_thread::sleep_for(2ms);
    }
    return true;
}

Verdict<proto::Pong> ping(const StateDir& dir, std::chrono::seconds patience) {
    const auto socket = connect_unix(dir.client_socket());
    if (!socket) return refuse(Denial::Unavailable, socket.error().message);
    const timeval timeout{.tv_sec = patience.count()};
    ::setsockopt(socket->get(), SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);

    proto::Request request;
    request.mutable_ping();
    proto::Reply reply;
    std::string buffer;
    if (!send_message(socket->get(), request) || !receive_message(socket->get(), reply, buffer))
        return refuse(Denial::Interrupted, "the daemons do not answer");
    if (reply.has_refusal()) return std::unexpected{decoded<Refusal>(reply.refusal())};
    return reply.pong();
}

}  // namespace berth::cli
