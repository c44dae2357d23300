/// berth-portal STATE_DIR [FOLDER]: the web portal, in the foreground. This process stays as its broker, and a child
/// that has dropped its privilege serves the network.

#include <fcntl.h>
#include <grp.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include <fmt/core.h>

#include "api/client.h"
#include "api/portal_files.h"
#include "api/unix_socket.h"
#include "base/process.h"
#include "net/log.h"
#include "net/tcp.h"
#include "portal/broker.h"
#include "portal/server.h"

namespace {

using namespace berth;
using namespace berth::portal;

constexpr uid_t nobody = 65534;

/// One that was told to stop a moment ago may still hold it.
Result<Fd> take_lock(const PortalFiles& files) {
    std::error_code made;
    std::filesystem::create_directories(files.folder, made);
    Fd lock = BERTH_TRY(open_file(files.lock(), O_RDWR | O_CREAT, 0600));
    for (int tries = 0; tries < 100; ++tries, std::this_thread::sleep_for(10ms)) {
        if (::flock(lock.get(), LOCK_EX | LOCK_NB) == 0) return lock;
    }
    return fail("the portal is already running");
}

/// Returns the port too, which the kernel may have chosen.
Result<std::pair<Fd, std::uint16_t>> listen_for_browsers(const Endpoint& where) {
    Address address = BERTH_TRY(resolve(where)).front();
    auto* const bytes = reinterpret_cast<sockaddr*>(&address.bytes);
    Fd socket{::socket(address.bytes.ss_family, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    const int yes = 1;
    ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    ::setsockopt(socket.get(), SOL_SOCKET, SO_KEEPALIVE, &yes, sizeof yes);
    ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
    if (::bind(socket.get(), bytes, address.size) != 0 || ::listen(socket.get(), SOMAXCONN) != 0 ||
        ::getsockname(socket.get(), bytes, &address.size) != 0)
        return fail_errno(fmt::format("cannot listen on port {} of {}", where.port, where.address));
    // Both versions of IP have it in the same place.
    return std::pair{std::move(socket), ntohs(reinterpret_cast<const sockaddr_in*>(bytes)->sin_port)};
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
    if (::geteuid() == 0 && (::setgroups(0, nullptr) != 0 || ::setgid(nobody) != 0 || ::setuid(nobody) != 0))
        return fail_errno("cannot become nobody");
    if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || ::prctl(PR_SET_DUMPABLE, 0) != 0 ||
        ::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || ::getppid() != broker)
        return fail_errno("cannot follow the broker");
    return {};
}

Result<> serve(const PortalFiles& files, const PortalRules& rules, const std::string& cluster, Fd line, pid_t broker) {
    const Uid owner{::geteuid()};
    auto [browsers, port] = BERTH_TRY(listen_for_browsers({rules.address, static_cast<std::uint16_t>(rules.port)}));
    Server server = BERTH_TRY(Server::make(rules));
    Reception reception{rules, cluster, port, BERTH_TRY(Passes::open(files.tokens(), wall_clock())),
                        BERTH_TRY(open_file(own_folder(), O_PATH | O_DIRECTORY))};
    Doors doors{.proxy = BERTH_TRY(listen_for_proxy(rules))};
    doors.browsers.push_back(std::move(browsers));
    // Browsers look for localhost there first, so no one else may listen there. A host may lack it.
    if (rules.is_on_loopback()) {
        if (auto other = listen_for_browsers({"::1", port})) doors.browsers.push_back(std::move(other->first));
    }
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

    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
        return fail_errno("cannot make a socket");
    const pid_t broker = ::getpid();
    const pid_t child = ::fork();
    if (child < 0) return fail_errno("cannot start the portal");
    ::close(ends[child == 0 ? 0 : 1]);
    if (child == 0) return serve(files, rules, reply->cluster().name(), Fd{ends[1]}, broker);
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
    return run_broker(Fd{ends[0]}, dir, rules) ? Result<>{} : fail("the portal has stopped");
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
