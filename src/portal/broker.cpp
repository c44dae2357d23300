#include "portal/broker.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include <fmt/core.h>

#include "api/login_basics.h"
#include "api/name_service.h"
#include "api/roster_file.h"
#include "api/unix_socket.h"
#include "base/process.h"
#include "base/text.h"
#include "model/conduct_text.h"
#include "portal/http.h"
#include "portal/passwords.h"

namespace berth::portal {
namespace {

constexpr std::size_t max_order_bytes = 512;
constexpr unsigned most_seconds = 30;
constexpr char dismissal = '.';

/// An order is its verb, then its uid if it has one, a space, and its name. The socket goes with it.
Order order_in(std::string_view text) {
    const std::size_t space = std::min(text.find(' '), text.size() - 1);
    const auto uid = parse_number<std::uint32_t>(text.substr(1, space - 1));
    return {static_cast<Order::Verb>(text[0]), uid ? std::optional{Uid{*uid}} : std::nullopt,
            std::string{text.substr(space + 1)}};
}

/// Root gets in only by a link that root has asked for, and only where no other host can reach the portal.
Result<Identity> admit(const Order& order, const StateDir& dir, const PortalRules& rules) {
    const std::optional<Uid> uid = order.uid ? order.uid : uid_of(order.name);
    if (!uid) return fail(fmt::format("There is no user {}", printable(order.name)));
    Identity user = identify(*uid);
    if (order.uid && !order.name.empty() && order.name != user.user) return fail("That user no longer exists");
    if (const Uid own{::geteuid()}; own != Uid::Root)
        return *uid == own ? Result<Identity>{user} : fail("This portal serves only the user who started it");
    if (*uid == Uid::Root && order.uid && rules.is_on_loopback() && rules.url.empty()) return user;
    if (*uid < Uid{rules.min_uid} || *uid == Uid::Nobody)
        return fail("Root and system users cannot use this portal",
                    "`berth portal --user=NAME` prints a link for someone who can");

    if (!rules.pam_service.empty() && !is_account_open(rules.pam_service, user.user))
        return fail("Your account cannot be used", "it or its password may have expired");
    const Result<Roster> roster = read_roster(dir);
    if (!roster) return fail("The portal cannot tell who has access", roster.error().message);
    if (const Conduct* const conduct = roster->find(*uid); conduct != nullptr && conduct->revocation)
        return fail("Your access is revoked", describe_revocation(*conduct));
    return user;
}

/// Returns only if it fails.
Result<> become_api(const Identity& user, const Fd& socket, const StateDir& dir) {
    const std::string program = own_folder() + "/berth-api";
    std::vector<std::string> words{"berth-api"};
    std::vector<std::string> environment = login_basics(user);
    environment.insert(environment.end(),
                       {"LANG=C.UTF-8", "BERTH_STATE_DIR=" + dir.path(), "BERTH_HOST=" + real_hostname()});
    BERTH_TRY(become_user(user.user, user.uid, user.gid, user.group_ids));
    // The portal's log is not the user's to write in.
    const Fd nothing = BERTH_TRY(open_file("/dev/null", O_WRONLY));
    if (::setsid() >= 0 && ::dup2(socket.get(), STDIN_FILENO) >= 0 && ::dup2(nothing.get(), STDOUT_FILENO) >= 0 &&
        ::dup2(nothing.get(), STDERR_FILENO) >= 0)
        ::execve(program.c_str(), pointers_to(words).data(), pointers_to(environment).data());
    return fail_errno("cannot run " + program);
}

Answer carry_out(const Order& order, const Fd& socket, const StateDir& dir, const PortalRules& rules) {
    if (order.verb == Order::Verb::Password) {
        const std::string password = read_all(socket.get(), max_password_bytes).value_or("");
        if (order.uid || rules.pam_service.empty() || uid_of(order.name) == Uid::Root ||
            !is_password(rules.pam_service, order.name, password))
            return {401, error_body({"The user name or the password is wrong"})};
    }
    const Result<Identity> user = admit(order, dir, rules);
    if (!user) return {403, error_body(user.error())};
    if (order.verb != Order::Verb::Api) return {200, fmt::format("{} {}", user->uid, user->user)};
    return {503, error_body(become_api(*user, socket, dir).error())};
}

}  // namespace

bool run_broker(const Fd& line, const StateDir& dir, const PortalRules& rules) {
    std::signal(SIGCHLD, SIG_IGN);
    while (true) {
        std::array<char, max_order_bytes> text{};
        const std::optional<Packet> packet = receive_with_fd(line.get(), text);
        if (!packet) return false;
        if (text.front() == dismissal) return true;
        const Fd& socket = packet->enclosed;
        if (!socket) continue;
        if (::fork() != 0) continue;

        for (const int signal : {SIGCHLD, SIGPIPE}) std::signal(signal, SIG_DFL);
        ::alarm(most_seconds);
        const Answer answer = carry_out(order_in({text.data(), packet->size}), socket, dir, rules);
        std::ignore = send_bytes(socket.get(), fmt::format("{}\n{}", answer.status, answer.body));
        ::_exit(0);
    }
}

void dismiss_broker(const Fd& line) { std::ignore = send_bytes(line.get(), {&dismissal, 1}); }

Result<Fd> place_order(const Fd& line, const Order& order) {
    auto [own, brokers] = BERTH_TRY(make_socket_pair(SOCK_STREAM));
    const std::string text = fmt::format("{}{} {}", std::to_underlying(order.verb),
                                         order.uid ? fmt::format("{}", *order.uid) : "", order.name);
    if (!send_with_fd(line.get(), std::string_view{text}.substr(0, max_order_bytes), brokers.get()))
        return fail_errno("cannot reach the broker");
    return std::move(own);
}

}  // namespace berth::portal
