#include "portal/broker.h"

#include <fcntl.h>
#include <grp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include <fmt/core.h>

#include "api/name_service.h"
#include "api/roster_file.h"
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
struct Envelope {
    std::array<char, max_order_bytes> text{};
    iovec piece{text.data(), text.size()};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr header{.msg_iov = &piece, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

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
    if (*uid < Uid{rules.min_uid} || *uid == Uid{65534})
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
    std::vector<std::string> environment{"HOME=" + user.home,
                                         "USER=" + user.user,
                                         "LOGNAME=" + user.user,
                                         "SHELL=" + user.shell,
                                         "PATH=/usr/local/bin:/usr/bin:/bin",
                                         "LANG=C.UTF-8",
                                         "BERTH_STATE_DIR=" + dir.path(),
                                         "BERTH_HOST=" + real_hostname()};
    std::vector<gid_t> groups;
    std::ranges::transform(user.group_ids, std::back_inserter(groups),
                           [](Gid group) { return std::to_underlying(group); });
    if (::geteuid() == 0 &&
        (::setgroups(groups.size(), groups.data()) != 0 || ::setgid(std::to_underlying(user.gid)) != 0 ||
         ::setuid(std::to_underlying(user.uid)) != 0))
        return fail_errno("cannot become " + user.user);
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
        Envelope envelope;
        const ssize_t size = TEMP_FAILURE_RETRY(::recvmsg(line.get(), &envelope.header, MSG_CMSG_CLOEXEC));
        if (size <= 0) return false;
        if (envelope.text.front() == dismissal) return true;
        const cmsghdr* const enclosure = CMSG_FIRSTHDR(&envelope.header);
        if (enclosure == nullptr || enclosure->cmsg_type != SCM_RIGHTS) continue;
        int number = -1;
        std::memcpy(&number, CMSG_DATA(enclosure), sizeof number);
        const Fd socket{number};
        if (::fork() != 0) continue;

        for (const int signal : {SIGCHLD, SIGPIPE}) std::signal(signal, SIG_DFL);
        ::alarm(most_seconds);
        const Answer answer =
            carry_out(order_in({envelope.text.data(), static_cast<std::size_t>(size)}), socket, dir, rules);
        std::ignore = send_bytes(socket.get(), fmt::format("{}\n{}", answer.status, answer.body));
        ::_exit(0);
    }
}

void dismiss_broker(const Fd& line) { std::ignore = send_bytes(line.get(), {&dismissal, 1}); }

Result<Fd> place_order(const Fd& line, const Order& order) {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        return fail_errno("cannot make a socket");
    Fd own{ends[0]};
    const Fd brokers{ends[1]};
    Envelope envelope;
    const std::string text = fmt::format("{}{} {}", std::to_underlying(order.verb),
                                         order.uid ? fmt::format("{}", *order.uid) : "", order.name);
    envelope.piece.iov_len = text.copy(envelope.text.data(), envelope.text.size());
    cmsghdr* const enclosure = CMSG_FIRSTHDR(&envelope.header);
    *enclosure = {.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    std::memcpy(CMSG_DATA(enclosure), &ends[1], sizeof(int));
    if (::sendmsg(line.get(), &envelope.header, MSG_NOSIGNAL) < 0) return fail_errno("cannot reach the broker");
    return own;
}

}  // namespace berth::portal
