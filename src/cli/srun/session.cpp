#include "cli/srun/session.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/job_front_end.h"
#include "cli/srun/start.h"

namespace berth::cli::srun {
namespace {

constexpr std::size_t input_block = 64 << 10;

/// Tasks that fail together do so over some milliseconds, and share a line.
constexpr auto time_to_gather_failures = 100ms;
/// Between SIGTERM and SIGKILL, for --kill-on-bad-exit.
constexpr auto time_to_clean_up = 2s;
/// For what a node still has on its way when the step has ended, and for the end once srun has killed it.
constexpr auto time_to_linger = 2s;
constexpr auto double_interrupt = 1s;

constexpr int status_of(int signal) { return 128 + signal; }

enum Watched : std::uint8_t { Signals, Controller, Input, Output, FirstNode };

}  // namespace

Session::Session(const JobOptions& options, Attendee& attendee, SignalQueue& signals, Streams streams,
                 proto::StartTasks start)
    : options_{options},
      attendee_{attendee},
      signals_{signals},
      streams_{std::move(streams)},
      tally_{attendee.standing().step->tasks} {
    const Job& job = *attendee.standing().job;
    const Step& step = *attendee.standing().step;
    name_ = fmt::format("StepId={}.{}", job.id, step.id);

    proto::ToTasks message;
    *message.mutable_start() = std::move(start);
    nodes_.reserve(step.shares.size());
    for (const StepShare& share : step.shares) {
        proto::Attach attach = attach_to(job, share.node);
        attach.set_tasks(std::to_underlying(step.id));
        nodes_.push_back({{attendee.dir(), attach}, streams_.input.is_used_by(share.ranks)});
        set_programs(*message.mutable_start(), options.launch, share.ranks);
        nodes_.back().attachment.link().send(message);
    }
    if (options.launch.pty) terminal_.emplace();
}

int Session::run() {
    take_standing();
    while (!is_over()) {
        dial();
        wait();
        take_messages();
        check_health();
        ring_alarms();
        for (Node& node : nodes_) node.attachment.link().write();
    }
    return conclude();
}

void Session::dial() {
    const Instant now = Clock::now();
    for (Node& node : nodes_) {
        if (next_dial(node) <= now) node.attachment.dial();
    }
}

/// A node hangs up once its `done` is acknowledged. But so does an agent that dies with the
/// acknowledgement, so if the step has not ended a little later, the node is asked.
Instant Session::next_dial(const Node& node) const {
    return attendee_.standing().is_last ? never : std::max(node.attachment.due(), node.retired_until);
}

void Session::wait() {
    const bool is_input_paused = Clock::now() < input_paused_until_;
    watched_ = {signals_.interest(),
                attendee_.interest(),
                {wants_input() && !is_input_paused ? streams_.input.fd : -1, POLLIN},
                outlet_.interest()};
    Instant deadline = std::min({attendee_.due(), alarms_.report_failures, alarms_.end_wait, alarms_.kill,
                                 alarms_.leave, is_input_paused ? input_paused_until_ : never});
    for (const Node& node : nodes_) {
        watched_.push_back(node.attachment.link().interest());
        deadline = std::min(deadline, next_dial(node));
    }
    wait_for(watched_, deadline);

    for (std::size_t place = 0; place < nodes_.size(); ++place)
        nodes_[place].attachment.read(watched_[FirstNode + place]);
    if (const Verdict<bool> heard = attendee_.advance(watched_[Controller].revents != 0); !heard) {
        error({fmt::format("{} has lost its controller: {}", name_, to_string(heard.error().denial)),
               heard.error().hint});
        abandon(failure_status());
    } else if (*heard) {
        take_standing();
    }
    if (watched_[Input].revents != 0) pass_input();
    if (watched_[Signals].revents != 0) take_signal(signals_.next().value_or(0));
}

bool Session::is_over() const {
    const auto may_send_more = [](const Node& node) { return !node.is_done && node.attachment.link().is_connected(); };
    return outlet_.is_empty() &&
           (has_left_ || (attendee_.standing().is_last && std::ranges::none_of(nodes_, may_send_more)));
}

int Session::conclude() {
    terminal_.reset();
    report_failures();
    const Step& step = *attendee_.standing().step;
    const Ending ending = step.ending ? *step.ending : Ending{};
    int status = tally_.status();
    if (ending.memory_kill) {
        const MemoryKill& kill = *ending.memory_kill;
        status = std::max(status, 1);
        error({"", fmt::format("the job may use {} MB on {}; --mem or --mem-per-cpu asks for more", kill.limit.count(),
                               kill.node)});
    } else if (tally_.is_any_running() && !status_) {
        // Some node's last words never came, so the controller's account stands.
        status = std::max({status, static_cast<int>(ending.exit.status()), 1});
        if (ending.outcome == JobState::NodeFail) {
            error({fmt::format("Node failure on {}", step.node_list), ending.explanation});
        } else if (!is_aborted_ && !is_stopping_) {
            error({fmt::format("{} ended before all of its tasks were heard from", name_), ending.explanation});
        }
    }
    outlet_.flush();
    while (!outlet_.is_empty()) {
        alarms_ = {};  // Nothing rings them now, so one that had passed would end each wait at once.
        wait();
        outlet_.flush();
    }
    return status_.value_or(status);
}

/// A message from each node in turn, and none while the reader is behind: what is not received is not
/// acknowledged, so the node stops reading its tasks' output.
void Session::take_messages() {
    proto::FromTasks message;
    for (bool has_more = true; has_more;) {
        has_more = false;
        for (Node& node : nodes_) {
            if (outlet_.is_full()) outlet_.flush();
            if (outlet_.is_full()) return;
            if (!node.attachment.link().receive(message)) continue;
            has_more = true;
            take(node, message);
        }
    }
    outlet_.flush();
}

void Session::take(Node& node, proto::FromTasks& message) {
    using proto::FromTasks;
    switch (message.kind_case()) {
        case FromTasks::kOutput: return outlet_.add(streams_.output.fd, message.output());
        case FromTasks::kError: return print(streams_.error.fd, message.error());
        case FromTasks::kInputTaken:
            node.owes_input_taken = false;
            node.takes_input = node.takes_input && message.input_taken();
            return;
        case FromTasks::kExit: return take_exit(node, message.exit());
        case FromTasks::kPost:
            if (const std::size_t to = message.post().to(); to < nodes_.size()) {
                proto::ToTasks post;
                post.mutable_post()->Swap(message.mutable_post());
                nodes_[to].attachment.link().send(post);
            }
            return;
        case FromTasks::kAbort: return kill_tasks();
        case FromTasks::kDone:
            node.is_done = true;
            node.takes_input = false;
            node.retired_until = Clock::now() + time_to_linger;
            return;
        case FromTasks::KIND_NOT_SET: return;
    }
}

void Session::take_exit(const Node& node, const proto::TaskExit& exit) {
    const TaskEnd end{node.attachment.node(), IndexSet::parse(exit.ranks()).value_or(IndexSet{}),
                      decoded<ExitStatus>(exit.exit()), exit.is_out_of_memory()};
    tally_.add(end);
    const StepDefaults& defaults = attendee_.standing().defaults;
    const Instant now = Clock::now();
    if (end.is_failure()) alarms_.report_failures = std::min(alarms_.report_failures, now + time_to_gather_failures);
    if (!tally_.is_any_running() || is_stopping_ || is_aborted_) return;

    if (end.is_failure() && options_.launch.kill_on_bad_exit.value_or(defaults.kill_on_bad_exit)) {
        is_stopping_ = true;
        report_failures();
        note("Terminating " + name_);
        signal_tasks(SIGTERM);
        alarms_.kill = now + time_to_clean_up;
    } else if (const Duration wait = options_.launch.wait_time.value_or(defaults.wait_time);
               wait > 0s && !std::exchange(has_first_exit_, true)) {
        alarms_.end_wait = now + std::min(wait, unlimited);
    }
}

void Session::check_health() {
    if (is_abandoned_) return;
    if (const auto cause = outlet_.error()) {
        // A reader that has had enough ends the tasks, as it would end a local program.
        if (cause != EPIPE) error({fmt::format("Could not write the tasks' output: {}", std::strerror(*cause))});
        return abandon(cause == EPIPE ? status_of(SIGPIPE) : failure_status());
    }
    for (const Node& node : nodes_) {
        // Of a step that is over on a node, the controller has the last word.
        const std::optional<Refusal>& failure = node.attachment.failure();
        if (!failure || node.is_done || failure->denial == Denial::AlreadyDone) continue;
        error({fmt::format("Task launch for {} failed on node {}: {}", name_, node.attachment.node(),
                           to_string(failure->denial)),
               failure->hint});
        return abandon(failure_status());
    }
}

bool Session::wants_input() const {
    const auto takes = [](const Node& node) { return node.takes_input && !node.attachment.failure(); };
    const auto is_busy = [&](const Node& node) { return takes(node) && node.owes_input_taken; };
    return std::ranges::any_of(nodes_, takes) && std::ranges::none_of(nodes_, is_busy);
}

void Session::pass_input() {
    std::array<char, input_block> block;
    const ssize_t count = ::read(streams_.input.fd, block.data(), block.size());
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
    if (count < 0 && errno == EIO && ::tcgetpgrp(streams_.input.fd) > 0) {
        // srun is in the background, and what is typed is for the shell.
        input_paused_until_ = Clock::now() + 250ms;
        return;
    }
    // nohup leaves an input that cannot be read.
    if (count < 0 && errno != EIO && errno != EBADF)
        error({fmt::format("Could not read the tasks' input: {}", std::strerror(errno))});

    proto::ToTasks message;
    message.set_input(block.data(), std::max<ssize_t>(count, 0));
    for (Node& node : nodes_) {
        if (!node.takes_input) continue;
        node.attachment.link().send(message);
        node.owes_input_taken = true;
        node.takes_input = count > 0;
    }
}

void Session::take_standing() {
    const Standing& standing = attendee_.standing();
    if (standing.is_last) alarms_.leave = Clock::now() + time_to_linger;
    const Boxed<Ending>& ending = standing.job->ending ? standing.job->ending : standing.step->ending;
    if (!ending || !tally_.is_any_running() || is_stopping_ || is_aborted_) return;
    const JobState outcome = ending->outcome;
    const bool is_cut_short = outcome == JobState::Cancelled || outcome == JobState::Timeout ||
                              outcome == JobState::NodeFail || outcome == JobState::Requeued ||
                              outcome == JobState::Preempted;
    // The end of a script or of salloc's command stops the steps that it leaves behind.
    if (!is_cut_short && (!standing.job->ending || !options_.launch.job)) return;
    is_aborted_ = true;
    note("Job step aborted: Waiting for job step to finish.");
}

void Session::take_signal(int number) {
    switch (number) {
        case SIGINT: return take_interrupt();
        case SIGHUP:
        case SIGQUIT:
        case SIGTERM:
            if (std::exchange(is_abandoned_, true)) {
                has_left_ = true;
            } else if (!is_aborted_) {
                note("forcing job termination");
            }
            return abandon(has_left_ ? std::optional{status_of(number)} : std::nullopt);
        case SIGALRM:
        case SIGUSR1:
        case SIGUSR2: return signal_tasks(number);
        case SIGWINCH:
            if (const auto window = terminal_ ? window_size() : std::nullopt) {
                proto::ToTasks message;
                *message.mutable_window() = *window;
                broadcast(message);
            }
            return;
        default: return;
    }
}

void Session::take_interrupt() {
    const Instant now = Clock::now();
    const std::optional<Instant> earlier = std::exchange(last_interrupt_, now);
    const OnInterrupt action =
        earlier && now < *earlier + double_interrupt ? OnInterrupt::Quit : options_.launch.on_interrupt;
    if (is_abandoned_ || !tally_.is_any_running()) {
        has_left_ = true;
        return abandon(status_of(SIGINT));
    }
    if (action == OnInterrupt::Report) {
        note("interrupt (one more within 1 sec to abort)");
        return report_states();
    }
    note("sending Ctrl-C to " + name_);
    signal_tasks(SIGINT);
    if (action == OnInterrupt::Forward) return;
    note("forcing job termination");
    abandon(status_of(SIGINT));
}

void Session::ring_alarms() {
    const Instant now = Clock::now();
    const auto rings = [&](Instant& alarm) { return alarm <= now && std::exchange(alarm, never) != never; };
    if (rings(alarms_.report_failures)) report_failures();
    if (rings(alarms_.end_wait) && tally_.is_any_running() && !is_stopping_) {
        const Duration wait = options_.launch.wait_time.value_or(attendee_.standing().defaults.wait_time);
        report_failures();
        note(fmt::format("First task exited {}s ago", wait.count()));
        report_states();
        note("Terminating " + name_);
        kill_tasks();
    }
    if (rings(alarms_.kill)) kill_tasks();
    // A node cannot be blamed for a slow reader.
    if (alarms_.leave != never && !outlet_.is_empty()) alarms_.leave = now + time_to_linger;
    if (rings(alarms_.leave)) has_left_ = true;
}

void Session::broadcast(const proto::ToTasks& message) {
    for (Node& node : nodes_) {
        if (!node.is_done) node.attachment.link().send(message);
    }
}

void Session::signal_tasks(int number) {
    proto::ToTasks message;
    message.set_signal(number);
    broadcast(message);
}

void Session::kill_tasks() {
    is_stopping_ = true;
    proto::ToTasks message;
    message.set_kill(true);
    broadcast(message);
}

void Session::abandon(std::optional<int> status) {
    is_abandoned_ = true;
    if (!status_) status_ = status;
    outlet_.stop_waiting();
    kill_tasks();
    // A job that is being stopped gives its tasks KillWait, and what they print meanwhile is wanted.
    if (status || !options_.launch.job) alarms_.leave = Clock::now() + time_to_linger;
}

void Session::note(std::string_view text) {
    if (!options_.quiet) print(STDERR_FILENO, fmt::format("srun: {}\n", printable(text)));
}

void Session::error(const Error& failure) {
    for (const std::string_view line : split(failure.message, '\n'))
        print(STDERR_FILENO, fmt::format("srun: error: {}\n", printable(line)));
    for (const std::string_view line : split(failure.hint, '\n'))
        print(STDERR_FILENO, fmt::format("srun: hint: {}\n", printable(line)));
}

/// A raw terminal does not return to the start of the line by itself.
void Session::print(int fd, std::string_view lines) {
    for (std::size_t end = 0; terminal_ && (end = lines.find('\n')) != lines.npos; lines.remove_prefix(end + 1))
        outlet_.add(fd, fmt::format("{}\r\n", lines.substr(0, end)));
    outlet_.add(fd, lines);
}

void Session::report_failures() {
    for (std::string& line : tally_.take_failures()) {
        if (!status_) error({std::move(line)});
    }
}

void Session::report_states() {
    for (const std::string& line : tally_.states()) note(fmt::format("{} {}", name_, line));
}

}  // namespace berth::cli::srun
