/// berth down: stops a cluster's daemons.

#include <unistd.h>

#include <fmt/core.h>

#include "api/client.h"
#include "api/daemon_lock.h"
#include "base/text.h"
#include "cli/berth/daemons.h"
#include "cli/berth/subcommands.h"

namespace berth::cli {
namespace {

struct Options : Invocation {
    bool cancel = false;
};

constexpr Synopsis synopsis{"berth down", "",
                            "Stops the cluster. Waiting jobs are kept, and running ones go on to their ends:\n"
                            "the next `berth up` takes all of them up again.",
                            true};

constexpr auto flags = std::to_array<Flag<Options>>({
    {{"cancel", 0, "", "first cancel every job, and wait for their processes to end"}, set<&Options::cancel>},
});

Verdict<> cancel_all(const StateDir& dir) {
    Client client{dir};
    proto::ListJobs everything;
    everything.set_with_hidden(true);
    const std::vector<Job> jobs = BERTH_TRY(client.list_jobs(everything));
    if (jobs.empty()) return {};
    proto::Request cancel;
    cancel.mutable_act_on_jobs()->mutable_cancel();
    BERTH_TRY(client.call(cancel));

    proto::Request wait;
    for (const Job& job : jobs) {
        if (job.run) wait.mutable_wait()->add_jobs()->set_id(std::to_underlying(job.id));
    }
    if (wait.has_wait()) BERTH_TRY(client.call(wait));
    return {};
}

Result<int> down(const Options& options) {
    const StateDir dir = StateDir::own();
    if (options.cancel && BERTH_TRY(holder_of_role(dir, Daemon::Agent))) {
        if (const auto cancelled = cancel_all(dir); !cancelled) return std::unexpected{to_error(cancelled.error())};
    }
    const auto last_word = ping(dir, 2s);
    bool was_up = false;
    for (const Daemon daemon : {Daemon::Agent, Daemon::Controller}) {
        if (BERTH_TRY(stop_daemon(dir, daemon, 5s))) was_up = true;
        ::unlink(dir.pid_file(daemon).c_str());
    }
    // Without the socket, commands fail at once instead of waiting for a restart.
    ::unlink(dir.client_socket().c_str());
    ::unlink(configuration_note(dir).c_str());

    fmt::print("{}\n",
               printable(fmt::format("{} in {}.", was_up ? "Stopped the cluster" : "No cluster was up", dir.path())));
    if (last_word && last_word->running_jobs() > 0) {
        fmt::print("It leaves {} running. `berth down --cancel` stops a cluster with its jobs.\n",
                   counted(static_cast<std::int64_t>(last_word->running_jobs()), "job"));
    }
    return 0;
}

}  // namespace

int run_down(Arguments arguments) { return run_subcommand<Options>(synopsis, flags, arguments, down); }

}  // namespace berth::cli
