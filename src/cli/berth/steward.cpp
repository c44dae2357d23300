#include "cli/berth/steward.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <set>
#include <thread>

#include <fmt/format.h>

#include "api/allocation_files.h"
#include "api/daemon_lock.h"
#include "api/ports.h"
#include "base/fd.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/berth/daemons.h"
#include "cli/berth/outer_slurm.h"

namespace berth::cli {
namespace {

using Clock = std::chrono::steady_clock;

/// For the steward of an allocation that has just ended.
constexpr auto time_to_leave_folder = 3s;
constexpr auto time_for_agents_to_call = 2min;
/// Longer than the cluster's KillWait.
constexpr auto time_for_agents_to_stop = 20s;
constexpr auto time_to_go_down = 1min;

struct Tenant {
    std::string job = "unknown";
    std::string host = "an unknown host";
};

Tenant noted_tenant(const StateDir& dir) {
    const std::string note = read_file(allocation_note(dir), 1024).value_or("");
    const std::vector<std::string_view> lines = split(note, '\n');
    return lines.size() < 2 ? Tenant{} : Tenant{std::string{lines[0]}, std::string{lines[1]}};
}

Result<Fd> claim_folder(const StateDir& dir) {
    if (std::error_code error; !is_allocation(dir) && !std::filesystem::is_empty(dir.store(), error) && !error) {
        return fail(dir.path() + " holds a cluster that was not started with --allocation",
                    "set BERTH_STATE_DIR to another folder");
    }
    BERTH_TRY(make_folders(dir));
    for (const auto deadline = Clock::now() + time_to_leave_folder; Clock::now() < deadline;
         std::this_thread::sleep_for(20ms)) {
        if (std::optional<Fd> lock = BERTH_TRY(try_lock(allocation_lock(dir)))) return std::move(*lock);
    }
    const Tenant tenant = noted_tenant(dir);
    return fail(fmt::format("{} is in use by Slurm's job {}, on {}", dir.path(), tenant.job, tenant.host),
                "a folder serves one allocation at a time; --dependency=singleton makes Slurm run them in turn");
}

sigset_t signals_heeded() {
    sigset_t signals;
    ::sigemptyset(&signals);
    for (const int number : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) ::sigaddset(&signals, number);
    return signals;
}

class Steward {
public:
    explicit Steward(StateDir dir) : dir_{std::move(dir)} {}
    Steward(const Steward&) = delete;
    ~Steward() { stop(); }

    /// Returns when every node's agent has called.
    Result<proto::Pong> start(const OuterSlurm& slurm, bool needs_own_agent) {
        const sigset_t signals = signals_heeded();
        ::sigprocmask(SIG_BLOCK, &signals, nullptr);
        BERTH_TRY(start_controller());
        const Fd log = BERTH_TRY(open_file(dir_.log_file(Daemon::Agent), O_WRONLY | O_CREAT | O_APPEND, 0600));
        Pipe lifeline = BERTH_TRY(make_pipe());
        lifeline_ = std::move(lifeline.writer);
        const std::array descriptors{lifeline.reader.get(), log.get(), log.get()};
        const std::vector<std::string> words{"allocation-agent", dir_.path()};
        carriers_.insert(BERTH_TRY(slurm.start_on_nodes(words, descriptors)));
        if (needs_own_agent) carriers_.insert(BERTH_TRY(spawn({"berthd", words[0], words[1]}, descriptors)));

        for (const auto deadline = Clock::now() + time_for_agents_to_call;
             Clock::now() < deadline && goes_on_after(10ms);) {
            if (const auto pong = ping(dir_, 1s); pong && pong->responding_nodes() == pong->nodes()) return *pong;
        }
        return fail("not every node's agent has reached the controller", "see " + dir_.log_file(Daemon::Agent));
    }

    /// Until it is told to stop, or the agents have gone.
    Result<> keep() {
        while (goes_on_after(5s)) {
            // The next allocation takes this for the end of the attempts that leave no result.
            ::utimensat(AT_FDCWD, dir_.pid_file(Daemon::Controller).c_str(), nullptr, 0);
            if (!BERTH_TRY(holder_of_role(dir_, Daemon::Controller))) BERTH_TRY(start_controller());
        }
        return {};
    }

private:
    Result<> start_controller() const {
        return start_in_background("controller", {dir_.path()}, dir_.log_file(Daemon::Controller));
    }

    /// It returns early if a child ends.
    bool goes_on_after(std::chrono::nanoseconds pause) {
        const sigset_t signals = signals_heeded();
        const timespec patience{pause / 1s, (pause % 1s).count()};
        const int number = ::sigtimedwait(&signals, nullptr, &patience);
        const std::size_t before = carriers_.size();
        for (pid_t child = 0; (child = ::waitpid(-1, nullptr, WNOHANG)) > 0;) carriers_.erase(child);
        return (number < 0 || number == SIGCHLD) && carriers_.size() == before;
    }

    /// The controller goes first, or it would start the jobs of one node again on the next. Their ends wait in the
    /// spools.
    void stop() {
        ::utimensat(AT_FDCWD, dir_.pid_file(Daemon::Controller).c_str(), nullptr, 0);
        std::ignore = stop_daemon(dir_, Daemon::Controller, daemon_patience);
        lifeline_ = Fd{};
        for (const auto deadline = Clock::now() + time_for_agents_to_stop;
             !carriers_.empty() && Clock::now() < deadline;)
            goes_on_after(100ms);
        // At this, srun has Slurm kill the step.
        for (const pid_t carrier : carriers_) ::kill(carrier, SIGTERM);

        // Without the sockets, commands fail at once instead of waiting for a restart.
        std::error_code error;
        for (const auto& part : std::filesystem::directory_iterator{dir_.file("hosts"), error})
            ::unlink(dir_.on(part.path().filename()).client_socket().c_str());
    }

    StateDir dir_;
    Fd lifeline_;               // The agents stop when it closes.
    std::set<pid_t> carriers_;  // Of agents: srun, and this host's own if it is not a node.
};

/// Lets whoever reads the command's output come to its end.
Result<> detach(const StateDir& dir) {
    const Fd nothing = BERTH_TRY(open_file("/dev/null", O_RDONLY));
    const Fd log = BERTH_TRY(open_file(dir.log_file(Daemon::Controller), O_WRONLY | O_CREAT | O_APPEND, 0600));
    std::fflush(stdout);
    ::dup2(nothing.get(), STDIN_FILENO);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) ::dup2(log.get(), stream);
    ::setsid();
    std::ignore = ::chdir("/");
    return {};
}

void announce(const StateDir& dir, const Allotment& allotment, const InnerSite& site, const proto::Pong& pong) {
    fmt::print("{}\n", printable(fmt::format("Berth is up in Slurm's job {}, with {} and {}. Its state is in {}.",
                                             allotment.job, counted(pong.nodes(), "node"), counted(site.cpus, "CPU"),
                                             dir.path())));
    if (const std::uint64_t jobs = pong.waiting_jobs() + pong.running_jobs(); jobs > 0)
        fmt::print("It takes up {}.\n", counted(static_cast<std::int64_t>(jobs), "unfinished job"));
    for (const std::string& note : site.notes) fmt::print("Note: {}.\n", printable(note));
    fmt::print("To use it instead of Slurm, run: eval \"$({}/berth env)\"\n", own_folder());
}

Result<int> serve_as_steward(const StateDir& dir, const Allotment& allotment, const OuterSlurm& slurm, Fd word) {
    const Fd lock = BERTH_TRY(claim_folder(dir));
    const std::string scouted = BERTH_TRY(slurm.run_on_nodes(std::vector<std::string>{"scout", dir.path()}));
    const Sightings sightings = BERTH_TRY(read_sightings(scouted, dir.path()));
    const Fd port = BERTH_TRY(bind_port(0));
    const Whereabouts whereabouts{real_hostname(), BERTH_TRY(port_of(port)), slurm.addresses()};
    const InnerSite site = BERTH_TRY(plan_site(allotment, sightings, whereabouts));

    if (!is_allocation(dir) && file_exists(allocation_configuration(dir)))
        return fail(allocation_configuration(dir) + " would be overwritten", "set BERTH_STATE_DIR to a new folder");
    BERTH_TRY(replace_file(allocation_note(dir), fmt::format("{}\n{}\n", allotment.job, real_hostname()), 0600));
    BERTH_TRY(replace_file(allocation_configuration(dir), site.configuration, 0600));
    BERTH_TRY(run_berthd({"move-in", dir.path()}));

    Steward steward{dir};
    announce(dir, allotment, site, BERTH_TRY(steward.start(slurm, !site.has_controllers_host)));
    BERTH_TRY(detach(dir));
    BERTH_TRY(write_all(Fd{std::move(word)}.get(), "ready"));
    BERTH_TRY(steward.keep());
    return 0;
}

}  // namespace

Result<int> up_in_allocation(const StateDir& dir) {
    const Variables variables = own_variables();
    const Allotment allotment = BERTH_TRY(read_allotment(variables));
    if (::geteuid() == 0)
        return fail("--allocation is for an ordinary user", "root's cluster would serve every user of the nodes");
    const OuterSlurm slurm = BERTH_TRY(OuterSlurm::find(variables, allotment));

    // Before the lock is taken, since a child does not inherit one.
    Pipe word = BERTH_TRY(make_pipe());
    std::signal(SIGCHLD, SIG_DFL);
    const pid_t steward = ::fork();
    if (steward < 0) return fail_errno("cannot start a process");
    if (steward == 0) return serve_as_steward(dir, allotment, slurm, std::move(word.writer));
    word.writer = Fd{};
    if (read_all(word.reader.get(), 64) == "ready") return 0;
    int status = 0;
    ::waitpid(steward, &status, 0);
    if (WIFSIGNALED(status)) return fail("the process that was starting the cluster was killed");
    return 1;
}

Result<int> down_in_allocation(const StateDir& dir) {
    const std::optional<pid_t> steward = BERTH_TRY(holder_of_lock(allocation_lock(dir)));
    if (!steward) {
        fmt::print("{}\n", printable(fmt::format("No cluster was up in {}.", dir.path())));
        return 0;
    }
    if (const Tenant tenant = noted_tenant(dir); tenant.host != real_hostname() || *steward <= 0) {
        return fail(fmt::format("the cluster can be stopped only where it was started, on {}", tenant.host),
                    fmt::format("or end Slurm's job {}, with Slurm's scancel", tenant.job));
    }
    if (::kill(*steward, SIGTERM) != 0 && errno != ESRCH) return fail_errno("cannot stop the cluster");
    for (const auto deadline = Clock::now() + time_to_go_down;
         BERTH_TRY(holder_of_lock(allocation_lock(dir))) == steward;) {
        if (Clock::now() >= deadline) return fail("the cluster does not stop", "see " + dir.log_file(Daemon::Agent));
        std::this_thread::sleep_for(5ms);
    }
    fmt::print("{}\n",
               printable(fmt::format(
                   "Stopped the cluster in {}. `berth up --allocation` takes up any jobs that are left.", dir.path())));
    return 0;
}

}  // namespace berth::cli
