/// berth-portal STATE_DIR [FOLDER]: the web portal, in the foreground. This process stays as its broker, and a child
/// that has dropped its privilege serves the network.

#include <fcntl.h>
#include <grp.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <thread>

#include <fmt/core.h>

#include "api/client.h"
#include "api/portal_files.h"
#include "api/ports.h"
#include "api/unix_socket.h"
#include "base/process.h"
#include "net/log.h"
#include "net/tcp.h"
#include "portal/broker.h"
#include "portal/server.h"

namespace {

using namespace berth;
using namespace berth::portal;

/// For a port that is free in both versions of IP.
constexpr int most_choices = 20;

/// It may be held by a portal that does not listen yet, or no longer does.
Result<Fd> take_lock(const PortalFiles& files) {
    std::error_code made;
    std::filesystem::create_directories(files.folder, made);
    for (int tries = 0; tries < 1000; ++tries, std::this_thread::sleep_for(10ms)) {
        if (std::optional<Fd> lock = BERTH_TRY(try_lock(files.lock()))) return std::move(*lock);
        if (connect_unix(files.socket())) break;
    }
    return fail("the portal is already running");
}

/// The error is `errno`.
std::expected<Fd, int> listen_at(const Address& address) {
    Fd socket{::socket(address.bytes.ss_family, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    if (!socket) return std::unexpected{errno};
    const int yes = 1;
    ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    ::setsockopt(socket.get(), SOL_SOCKET, SO_KEEPALIVE, &yes, sizeof yes);
    ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
    if (::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address.bytes), address.size) != 0 ||
        ::listen(socket.get(), SOMAXCONN) != 0)
        return std::unexpected{errno};
    return socket;
}

std::unexpected<Error> cannot_listen(const Endpoint& where, int error) {
    return fail(fmt::format("cannot listen on port {} of {}: {}", where.port, where.address, std::strerror(error)));
}

/// All on one port, which the kernel may have chosen.
Result<std::vector<Fd>> listen_for_browsers(const PortalRules& rules) {
    const Endpoint where{rules.address, static_cast<std::uint16_t>(rules.port)};
    for (int choice = 1;; ++choice) {
        std::expected<Fd, int> first = listen_at(BERTH_TRY(resolve(where)).front());
        if (!first) return cannot_listen(where, first.error());
        std::vector<Fd> sockets;
        sockets.push_back(std::move(*first));
        if (!rules.is_on_loopback()) return sockets;

        // Browsers look for localhost there first, so no one else may listen there. A host may lack it.
        const std::uint16_t port = BERTH_TRY(port_of(sockets.front()));
        const Endpoint twin{"::1", port};
        std::expected<Fd, int> second = listen_at(BERTH_TRY(resolve(twin)).front());
        if (second) sockets.push_back(std::move(*second));
        if (second || second.error() == EADDRNOTAVAIL || second.error() == EAFNOSUPPORT) return sockets;
        if (where.port != 0 || choice == most_choices) return cannot_listen(twin, second.error());
    }
}

/// Whoever can connect to it can be anyone, so it is only ever open to the one group.
Result<Fd> listen_for_proxy(const PortalRules& rules) {
    if (rules.proxy_socket.empty()) return Fd{};
    Fd socket = BERTH_TRY(listen_unix(rules.proxy_socket, 0600));
    if (rules.proxy_group.empty()) return socket;
    const group* const proxy = ::getgrnam(rules.proxy_group.c_str());
    if (proxy == nullptr) return fail("PortalProxyGroup: there is no group " + rules.proxy_group);
    if (::chown(rules.proxy_socket.c_str(), -1, proxy->gr_gid) != 0 || ::chmod(rules.proxy_socket.c_str(), 0660) != 0)
        return fail_errno(rules.proxy_socket);
    return socket;
}

Result<> drop_privilege(pid_t broker) {
    if (::geteuid() == 0) BERTH_TRY(become_user("nobody", Uid::Nobody, Gid::Nobody, {}));
    if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || ::prctl(PR_SET_DUMPABLE, 0) != 0 ||
        ::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || ::getppid() != broker)
        return fail_errno("cannot follow the broker");
    return {};
}

Result<> serve(const PortalFiles& files, const PortalRules& rules, const std::string& cluster, Fd line, pid_t broker) {
    const Uid owner{::geteuid()};
    std::vector<Fd> browsers = BERTH_TRY(listen_for_browsers(rules));
    const std::uint16_t port = BERTH_TRY(port_of(browsers.front()));
    Server server = BERTH_TRY(Server::make(rules));
    Reception reception{rules, cluster, port, BERTH_TRY(Passes::open(files.tokens(), wall_clock())),
                        BERTH_TRY(open_file(own_folder(), O_PATH | O_DIRECTORY))};
    Doors doors{.proxy = BERTH_TRY(listen_for_proxy(rules))};
    doors.browsers = std::move(browsers);
    doors.control = BERTH_TRY(listen_unix(files.socket(), owner == Uid::Root ? 0666 : 0600));
    log::info(fmt::format("the portal listens on port {} of {}", port, rules.address));
    BERTH_TRY(drop_privilege(broker));
    std::ignore = write_all(STDOUT_FILENO, "ready\n");
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
    server.run(std::move(doors), std::move(line), reception, owner);
    return {};
}

Result<> run(const StateDir& dir, const PortalFiles& files) {
    const Fd lock = BERTH_TRY(take_lock(files));
    proto::Request request;
    request.mutable_describe_cluster()->set_with_portal(true);
    const Verdict<proto::Reply> reply = Client{dir}.call(request);
    if (!reply) return std::unexpected{to_error(reply.error())};
    auto rules = decoded<PortalRules>(reply->cluster().portal());
    // A user's own portal, on a cluster that is not theirs, opens none of the site's doors.
    if (files.folder != dir.host()) rules = {};

    auto [brokers, servers] = BERTH_TRY(make_socket_pair(SOCK_SEQPACKET));
    const pid_t broker = ::getpid();
    const pid_t child = ::fork();
    if (child < 0) return fail_errno("cannot start the portal");
    (child == 0 ? brokers : servers) = Fd{};
    if (child == 0) return serve(files, rules, reply->cluster().name(), std::move(servers), broker);
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
    return run_broker(brokers, dir, rules) ? Result<>{} : fail("the portal has stopped");
}

}  // namespace

int main(int count, char** words) {  // NOLINT(bugprone-exception-escape): only for want of memory.
    std::signal(SIGPIPE, SIG_IGN);
    const StateDir dir{count > 1 ? words[1] : ""};
    const Result<> result =
        count > 1 ? run(dir, {count > 2 ? words[2] : dir.host()}) : fail("`berthd portal` runs this");
    if (result) return 0;
    const Error& error = result.error();
    std::ignore = write_all(STDERR_FILENO, error.message + '\n' + (error.hint.empty() ? "" : error.hint + '\n'));
    return 1;
}
