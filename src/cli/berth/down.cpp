/// berth down: stops a cluster's daemons.

#include <unistd.h>

#include <thread>

#include <fmt/core.h>

#include "api/allocation_files.h"
#include "api/client.h"
#include "api/trust_files.h"
#include "base/text.h"
#include "cli/berth/daemons.h"
#include "cli/berth/portal.h"
#include "cli/berth/steward.h"
#include "cli/berth/subcommands.h"
#include "cli/queries.h"

namespace berth::cli {
namespace {

struct Options : Invocation {
    bool cancel = false;
};

constexpr Synopsis synopsis{"berth down", "",
                            "Stops the cluster. Waiting jobs are kept, and running ones go on to their ends:\n"
                            "the next `berth up`, with the same options, takes all of them up again.\n"
                            "In a cluster of real hosts, it stops only this host's daemons. In an allocation,\n"
                            "it stops those of every node, and running jobs are stopped and requeued.",
                            true};

constexpr auto flags = std::to_array<Flag<Options>>({
    {{"cancel", 0, "", "first cancel every job, and wait for their processes to end"}, set<&Options::cancel>},
});

/// The jobs are held first, since some requeue themselves when they are told to stop.
Verdict<> cancel_all(const StateDir& dir) {
    Client client{dir};
    proto::Request request;
    request.mutable_act_on_jobs()->mutable_hold();
    BERTH_TRY(client.call(request));
    request.mutable_act_on_jobs()->mutable_cancel();
    while (BERTH_TRY(client.call(request)).outcomes().succeeded() > 0) std::this_thread::sleep_for(20ms);
    return {};
}

Result<int> down(const Options& options) {
    const StateDir dir = StateDir::own();
    if (options.cancel) BERTH_TRY(or_fail("", cancel_all(dir)));
    const auto last_word = ping(dir, 2s);
    BERTH_TRY(stop_portal(dir.host()));
    if (is_allocation(dir)) return down_in_allocation(dir);
    bool was_up = false;
    for (const Daemon daemon : {Daemon::Agent, Daemon::Controller}) {
        if (BERTH_TRY(stop_daemon(dir, daemon, 5s))) was_up = true;
        ::unlink(dir.pid_file(daemon).c_str());
    }
    // Without the socket, commands fail at once instead of waiting for a restart.
    ::unlink(dir.client_socket().c_str());
    std::vector<std::string> site = noted_site(dir);
    ::unlink(configuration_note(dir).c_str());

    if (TrustFiles{dir}.is_member()) {
        fmt::print("{} on this host. Running jobs go on. To start it again: berth up\n",
                   was_up ? "Stopped Berth" : "Berth was not up");
        return 0;
    }
    fmt::print("{}\n",
               printable(fmt::format("{} in {}.", was_up ? "Stopped the cluster" : "No cluster was up", dir.path())));
    if (last_word && last_word->running_jobs() > 0) {
        fmt::print("It leaves {} running. To end them, start it and use `berth down --cancel`.\n",
                   counted(static_cast<std::int64_t>(last_word->running_jobs()), "job"));
    }
    for (std::string& word : site) word = shell_word(word);
    if (!site.empty()) fmt::print("To start it again: berth up --config {}\n", printable(join(site, " ")));
    return 0;
}

}  // namespace

int run_down(Arguments arguments) { return run_subcommand<Options>(synopsis, flags, arguments, down); }

}  // namespace berth::cli
