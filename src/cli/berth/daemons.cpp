#include "cli/berth/daemons.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include <fmt/format.h>

#include "api/convert.h"
#include "api/daemon_lock.h"
#include "api/framing.h"
#include "api/unix_socket.h"
#include "base/process.h"
#include "base/text.h"

namespace berth::cli {

StateDir absolute(const StateDir& dir) {
    std::error_code error;
    const std::filesystem::path path =
        std::filesystem::weakly_canonical(std::filesystem::absolute(dir.path(), error), error);
    return error ? dir : StateDir{path.string()};
}

Result<> start_daemon(const StateDir& dir, Daemon daemon, std::span<const std::string> site) {
    std::vector<std::string> command{"berthd", std::string{format_as(daemon)}, dir.path()};
    if (daemon == Daemon::Controller) command.insert(command.end(), site.begin(), site.end());
    const Fd nothing = BERTH_TRY(open_file("/dev/null", O_RDONLY));
    const Fd log = BERTH_TRY(open_file(dir.log_file(daemon), O_RDWR | O_CREAT | O_APPEND, 0600));
    const off_t earlier_lines = ::lseek(log.get(), 0, SEEK_END);

    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) return fail_errno("cannot make a pipe");
    const Fd word{ends[0]};
    BERTH_TRY(spawn(std::move(command), {nothing.get(), Fd{ends[1]}.get(), log.get()}));
    if (read_all(word.get(), 64) == "ready\n") return {};

    ::lseek(log.get(), earlier_lines, SEEK_SET);
    return fail(fmt::format("the {} did not start", format_as(daemon)),
                std::string{trim(read_all(log.get(), 1 << 20).value_or(""))});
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
