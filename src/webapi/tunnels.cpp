/// The ways into a running job: its app's socket, and a terminal. Both go by the job's id, through the agents.

#include <pty.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>

#include <fmt/core.h>

#include "api/framing.h"
#include "api/link.h"
#include "api/unix_socket.h"
#include "base/process.h"
#include "base/pump.h"
#include "base/text.h"
#include "cli/live/attachment.h"
#include "proto/tasks.pb.h"
#include "webapi/job_view.h"
#include "webapi/routes.h"

namespace berth::webapi {
namespace {

constexpr std::size_t max_terminal_frame = 64 << 10;

Verdict<Job> find_running_job(Call& call) {
    Job job = BERTH_TRY(find_own_job(call));
    if (job.state != JobState::Running)
        return refuse(Denial::NotRunning, fmt::format("job {} is {}", call.id, to_string(job.state)));
    return job;
}

Verdict<Job> find_app(Call& call, std::initializer_list<AppKind> kinds) {
    Job job = BERTH_TRY(find_running_job(call));
    const PortalRules rules = BERTH_TRY(call.rules());
    const AppType* const app = rules.find_app(job.request().app);
    // Its type may have been taken out of the configuration since.
    if (job.request().app.empty() || (app != nullptr && std::ranges::count(kinds, app->kind) == 0))
        return refuse(Denial::Failed, fmt::format("Job {} is not that kind of app", call.id));
    return job;
}

bool take_over(const Call& call) {
    ::alarm(0);
    return send_bytes(call.portal, "101\n").has_value();
}

Verdict<Json> connect_app(Call& call, std::initializer_list<AppKind> kinds) {
    const Fd app = BERTH_TRY(attach_to_app(BERTH_TRY(find_app(call, kinds)), true));
    if (take_over(call)) pump_both_ways(call.portal, app.get());
    return Json{};
}

std::optional<winsize> window_in(std::string_view frame) {
    const std::vector<std::string_view> words = split(frame.substr(frame.starts_with('w') ? 1 : frame.size()), ' ');
    if (words.size() != 2) return std::nullopt;
    return winsize{parse_number<std::uint16_t>(words[0]).value_or(24),
                   parse_number<std::uint16_t>(words[1]).value_or(80)};
}

void pass_keys(int portal, int terminal) {
    while (const std::optional<std::string> frame = read_frame(portal, max_terminal_frame)) {
        if (const std::optional<winsize> size = window_in(*frame)) ::ioctl(terminal, TIOCSWINSZ, &*size);
        if (frame->starts_with('i') && !write_all(terminal, std::string_view{*frame}.substr(1))) return;
    }
}

/// A login's profile sets PATH afresh, so what a batch script would have is added after it.
std::vector<std::string> shell_command(const Job& job, const PortalRules& rules) {
    const AppType* const app = rules.find_app(job.request().app);
    const bool has_command = app != nullptr && app->kind == AppKind::Terminal && !app->command.empty();
    std::string script = fmt::format("export PATH={}:$PATH; ", shell_word(own_folder()));
    if (!rules.module_paths.empty())
        script += fmt::format("export MODULEPATH={}; ", shell_word(join(rules.module_paths, ":")));
    script += has_command ? app->command : "exec " + shell_word(job.owner().shell);
    return {own_folder() + "/srun",
            fmt::format("--jobid={}", job.id),
            "--overlap",
            "--nodes=1",
            "--ntasks=1",
            "--nodelist=" + job.run->batch_host,
            "--job-name=terminal",
            "--pty",
            "/bin/bash",
            "-lc",
            script};
}

}  // namespace

Verdict<Fd> attach_to_app(const Job& job, bool connects) {
    proto::Request request;
    *request.mutable_attach() = cli::attach_to(job, job.run->batch_host);
    request.mutable_attach()->set_app(connects);
    Result<Fd> socket = connect_unix(StateDir::find().client_socket());
    if (!socket) return lost_agent(Denial::Unavailable, socket.error());
    proto::Segment answer;
    std::string buffer;
    if (!send_message(socket->get(), request) || !receive_message(socket->get(), answer, buffer))
        return refuse(Denial::Unavailable, "the job's node does not answer");
    recover_refusal(answer);
    if (answer.has_refusal()) return std::unexpected{decoded<Refusal>(answer.refusal())};
    return std::move(*socket);
}

Verdict<Json> find_web_app(Call& call) { return Json(fmt::format("{}", BERTH_TRY(find_app(call, {AppKind::Web})).id)); }
Verdict<Json> connect_web_app(Call& call) { return connect_app(call, {AppKind::Web}); }
Verdict<Json> connect_screen(Call& call) { return connect_app(call, {AppKind::Desktop, AppKind::VirtualMachine}); }

Verdict<Json> connect_terminal(Call& call) {
    const Job job = BERTH_TRY(find_running_job(call));
    std::vector<std::string> command = shell_command(job, BERTH_TRY(call.rules()));
    const std::optional<winsize> first =
        take_over(call) ? window_in(read_frame(call.portal, max_terminal_frame).value_or("")) : std::nullopt;
    int terminal = -1;
    const pid_t srun = first ? ::forkpty(&terminal, nullptr, nullptr, &*first) : -1;
    if (srun < 0) return Json{};
    if (srun == 0) {
        ::setenv("TERM", "xterm-256color", 1);
        if (::chdir(job.files->work_dir.c_str()) != 0) std::ignore = ::chdir(call.home.c_str());
        ::execv(command.front().c_str(), pointers_to(command).data());
        ::_exit(127);
    }
    const auto show = [&] {
        pump(terminal, call.portal);
        ::shutdown(call.portal, SHUT_RDWR);
    };
    const auto type = [&] {
        pass_keys(call.portal, terminal);
        ::shutdown(call.portal, SHUT_RDWR);
    };
    run_until_hang_up(call.portal, {show, type});
    // A step ends with its srun.
    ::kill(srun, SIGKILL);
    return Json{};
}

}  // namespace berth::webapi
