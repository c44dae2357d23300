#include "load/rig.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include <fmt/format.h>

#include "api/convert.h"
#include "api/unix_socket.h"
#include "base/process.h"
#include "base/text.h"
#include "load/must.h"

namespace berth::load {
namespace {

/// The relay's channels count up from one.
constexpr std::uint64_t own_channels = std::uint64_t{1} << 62;
constexpr std::size_t max_text_bytes = 1 << 30;

/// What a client's process writes after each run.
struct Lap {
    std::uint32_t client = 0;
    int status = 0;
    Seconds taken{};
};

}  // namespace

Rig::Rig(std::string programs, StateDir dir, std::string configuration)
    : programs_{std::move(programs)}, dir_{std::move(dir)}, configuration_{std::move(configuration)} {
    agent.on_message = [this](const proto::ToAgent& message) { hear(message); };
}

void Rig::start_controller() {
    std::vector<std::string> command{"berthd", "controller", dir_.path()};
    if (!configuration_.empty()) command.push_back(configuration_);
    Pipe ready = must(make_pipe());
    const Fd log = must(open_file(dir_.log_file(Daemon::Controller), O_WRONLY | O_CREAT | O_APPEND, 0644));
    controller_ = must(spawn(programs_ + "/berthd", command, {}, {STDIN_FILENO, ready.writer.get(), log.get()}));
    ready.writer = Fd{};
    if (must(read_all(ready.reader.get(), max_text_bytes)).empty())
        give_up(must(read_file(dir_.log_file(Daemon::Controller), max_text_bytes)));
    if (!relay_) relay_.emplace(loop, must(listen_unix(dir_.client_socket(), 0666)), switchboard_, allowances_);
    agent.connect(loop, std::make_unique<Socket>(loop, must(connect_unix(dir_.controller_socket()))));
    relay_->use(&agent.connection());
}

void Rig::kill_controller() {
    if (controller_ == 0) return;
    relay_->use(nullptr);
    agent.disconnect();
    ::kill(controller_, SIGKILL);
    ::waitpid(std::exchange(controller_, 0), nullptr, 0);
}

void Rig::hear(const proto::ToAgent& message) {
    if (message.has_answer() && message.answer().channel() < own_channels) return relay_->deliver(message.answer());
    if (proto::Reply reply; message.has_answer() && parse_message(message.answer().reply(), reply)) {
        if (!reply.has_accepted()) give_up("a job was refused: " + reply.refusal().hint());
        ++accepted_;
    }
    count(message);
}

void Rig::count(const proto::ToAgent& message) {
    launches += message.has_launch() ? 1 : 0;
    stored_ends += message.has_forget() ? 1 : 0;
    welcomes += message.has_welcome() ? 1 : 0;
    if (react) react();
    if (is_done_ && is_done_()) loop.stop();
}

Seconds Rig::run_until(const std::function<bool()>& is_done) {
    const Clock::time_point start = Clock::now();
    is_done_ = is_done;
    if (!is_done()) loop.run();
    if (!is_done()) give_up("interrupted");
    is_done_ = nullptr;
    return Clock::now() - start;
}

void Rig::rest(std::chrono::milliseconds time) {
    Timer timer{loop};
    timer.set(time, [this] { loop.stop(); });
    loop.run();
}

Seconds Rig::submit(Workload& workload, std::uint32_t jobs) {
    constexpr std::uint64_t window = 2000;
    accepted_ = 0;
    std::uint32_t sent = 0;
    proto::FromAgent message;
    return run_until([&] {
        for (; sent < jobs && sent < accepted_ + window; ++sent) {
            workload.fill(JobId{++last_job_}, *message.mutable_relayed());
            message.mutable_relayed()->set_channel(own_channels + last_job_);
            agent.connection().send(message);
        }
        return accepted_ == jobs;
    });
}

void Rig::be_client(const Client& client, std::uint32_t number, Seconds duration, int results) const {
    const auto id = std::to_underlying(client.user);
    if (::setgid(id) != 0 || ::setuid(id) != 0) std::_Exit(1);
    ::dup2(must(open_file("/dev/null", O_WRONLY)).get(), STDOUT_FILENO);
    std::vector<std::string> command = client.command;
    std::vector<std::string> environment{"BERTH_STATE_DIR=" + dir_.path()};
    const std::string program = programs_ + '/' + command.front();
    const auto end = Clock::now() + duration;
    std::mt19937 random{number};
    std::this_thread::sleep_for(client.period * std::uniform_real_distribution{}(random));
    do {
        const Clock::time_point start = Clock::now();
        pid_t child = 0;
        Lap lap{number};
        lap.status = ::posix_spawn(&child, program.c_str(), nullptr, nullptr, pointers_to(command).data(),
                                   pointers_to(environment).data());
        if (lap.status == 0) ::waitpid(child, &lap.status, 0);
        lap.taken = Clock::now() - start;
        must(write_all(results, {reinterpret_cast<const char*>(&lap), sizeof lap}));
        std::this_thread::sleep_until(start + client.period);
    } while (Clock::now() < end);
    std::_Exit(0);
}

std::vector<std::vector<Seconds>> Rig::run_clients(const std::vector<Client>& clients, Seconds duration) {
    Pipe results = must(make_pipe());
    std::vector<pid_t> children;
    for (std::uint32_t number = 0; number < clients.size(); ++number) {
        if (children.emplace_back(::fork()) == 0) be_client(clients[number], number, duration, results.writer.get());
    }
    results.writer = Fd{};

    std::vector<std::vector<Seconds>> times(clients.size());
    Watch watch{loop, std::move(results.reader)};
    std::function<void()> collect = [&] {
        Lap lap;
        if (::read(watch.descriptor(), &lap, sizeof lap) == 0) return loop.stop();
        if (lap.status != 0) give_up(join(clients[lap.client].command, " ") + " failed");
        times[lap.client].push_back(lap.taken);
        watch.when_readable(collect);
    };
    watch.when_readable(collect);
    loop.run();
    for (const pid_t child : children) ::waitpid(child, nullptr, 0);
    return times;
}

Seconds Rig::run_command(std::vector<std::string> command, Uid user) {
    return run_clients({{std::move(command), user}}, {}).front().at(0);
}

double Rig::peak_megabytes() const {
    const std::string status = must(read_file(fmt::format("/proc/{}/status", controller_), max_text_bytes));
    constexpr std::string_view key = "VmHWM:";
    return std::strtod(&status[status.find(key) + key.size()], nullptr) * 1024 / 1e6;
}

Seconds Rig::processor_time() const {
    clockid_t clock = 0;
    timespec time{};
    if (::clock_getcpuclockid(controller_, &clock) != 0 || ::clock_gettime(clock, &time) != 0)
        give_up("the controller has gone");
    return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
}

std::optional<std::chrono::milliseconds> Rig::longest_event() {
    const std::string log = must(read_file(dir_.log_file(Daemon::Controller), max_text_bytes));
    constexpr std::string_view key = "held the loop for ";
    std::optional<std::chrono::milliseconds> longest;
    for (std::size_t place = std::exchange(log_read_, log.size()); (place = log.find(key, place)) != log.npos;) {
        place += key.size();
        longest = std::max(longest, std::optional{std::chrono::milliseconds{std::strtol(&log[place], nullptr, 10)}});
    }
    return longest;
}

}  // namespace berth::load
