#include "agent/doorman.h"

#include <unistd.h>

#include <algorithm>
#include <functional>
#include <ranges>

#include <fmt/core.h>

#include "api/link.h"
#include "api/name_service.h"
#include "api/roster_file.h"
#include "api/unix_socket.h"
#include "base/text.h"
#include "model/conduct_text.h"
#include "pam/protocol.h"
#include "proto/tasks.pb.h"
#include "syntax/date.h"

namespace berth {
namespace {

constexpr std::size_t most_notices = 2;

std::unexpected<Error> cannot_tell(const Error& cause) {
    return fail(
        fmt::format("Access denied: Berth's agent on {} cannot be asked whether you may log in.", real_hostname()),
        fmt::format("Try again soon, or tell an admin: {}", cause.message));
}

Result<proto::Segment> ask_agent(const StateDir& dir, const proto::Attach::Login& login) {
    proto::Request request;
    *request.mutable_attach()->mutable_login() = login;
    const Fd socket = BERTH_TRY(connect_unix(dir.client_socket()));
    BERTH_TRY(send_message(socket.get(), request));
    proto::Segment answer;
    std::string buffer;
    BERTH_TRY(receive_message(socket.get(), answer, buffer));
    recover_refusal(answer);
    return answer;
}

/// Returns what to tell the user.
Result<std::string> join_job(const StateDir& dir, const Identity& user, bool is_session) {
    const std::string host = real_hostname();
    proto::Attach::Login login;
    login.set_uid(std::to_underlying(user.uid));
    if (is_session) login.set_process(::getppid());
    // A job that is in its prolog, suspended or ending turns the login away.
    for (;; login.set_skip(login.skip() + 1)) {
        const Result<proto::Segment> answer = ask_agent(dir, login);
        if (!answer) return cannot_tell(answer.error());
        if (proto::Attempt joined; !answer->has_refusal() && parse_message(answer->body(), joined))
            return is_session ? fmt::format("This login is part of job {}, and ends with it.\n", joined.job()) : "";
        const auto refusal = decoded<Refusal>(answer->refusal());
        if (refusal.denial == Denial::InvalidJobId) break;
        if (refusal.denial != Denial::NotYet && refusal.denial != Denial::NotRunning &&
            refusal.denial != Denial::AlreadyDone)
            return cannot_tell({refusal.hint});
    }
    return fail(fmt::format("Access denied: {} has no job running on {}.", user.user, host),
                fmt::format("For a shell on a compute node, run this on a login node: srun --pty bash\n"
                            "To log in to this one, first get a job on it: salloc --nodelist={}",
                            host));
}

std::string unread_notices(Conduct conduct, const GuardRules& rules) {
    conduct.expire(wall_clock(), rules);
    const std::string standing = describe_standing(conduct, rules);
    std::erase_if(conduct.offences, std::mem_fn(&Offence::is_read));
    if (conduct.offences.empty()) return "";
    std::string text;
    for (const Offence& offence : std::span{conduct.offences}.last(std::min(most_notices, conduct.offences.size())))
        text += fmt::format("At {}, {}", format_date(offence.time), describe_offence(offence));
    return text + standing + "This is shown at each login until you run `berth guard`.\n";
}

Result<std::string> judge(const StateDir& dir, Uid uid, bool is_session) {
    const Result<Roster> roster = read_roster(dir);
    if (!roster) return cannot_tell(roster.error());
    const Identity user = identify(uid);
    const bool is_admin = !roster->admin_group.empty() && std::ranges::count(user.group_names, roster->admin_group) > 0;
    const Conduct* const conduct = roster->find(uid);
    if (conduct != nullptr && conduct->revocation && !is_admin)
        return fail(fmt::format("Access denied. {}", trim(describe_revocation(*conduct))));
    if (roster->role == HostRole::Compute) return is_admin ? "" : join_job(dir, user, is_session);
    return is_session && conduct != nullptr ? unread_notices(*conduct, roster->guard) : "";
}

}  // namespace

Result<> admit_login(const StateDir& dir, std::string_view stage, std::string_view uid) {
    const auto number = parse_number<std::uint32_t>(uid);
    if (!number || (stage != pam::account_stage && stage != pam::session_stage))
        return fail("this is for pam_berth to run");
    const std::string greeting = BERTH_TRY(judge(dir, Uid{*number}, stage == pam::session_stage));
    return write_all(STDOUT_FILENO, std::string{pam::admitted} + greeting);
}

}  // namespace berth
