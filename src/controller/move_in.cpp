#include "controller/move_in.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "api/allocation_files.h"
#include "api/attempt.h"
#include "api/convert.h"
#include "api/daemon_lock.h"
#include "api/protocol.h"
#include "controller/founding.h"
#include "controller/site_source.h"
#include "core/cluster.h"
#include "store/archive.h"
#include "store/store.h"

namespace berth {
namespace {

/// What a host's agent would say of the attempts that the store has running there.
using Ends = std::map<Attempt, proto::Ended>;

bool has_lost_node(const proto::Ended& ended) { return decoded<Ending>(ended.ending()).outcome == JobState::NodeFail; }

std::map<std::string, Ends> presume_lost(const Snapshot& snapshot, Time last_seen) {
    std::map<std::string, Ends> by_host;
    for (const Job& job : snapshot.jobs) {
        if (!job.run) continue;
        const Attempt attempt{job.id, job.restarts};
        for (const Deployment& deployment : job.run->deployments) {
            if (deployment.is_done) continue;
            proto::Ended& ended = by_host[deployment.host][attempt];
            attempt.to(*ended.mutable_attempt());
            encode(Ending{.time = last_seen, .outcome = JobState::NodeFail, .explanation = "the allocation ended"},
                   *ended.mutable_ending());
        }
    }
    return by_host;
}

Result<> add_results(const StateDir& dir, const ResultReader& read_results, const std::string& host, Ends& ends) {
    const StateDir there = dir.on(host);
    BERTH_TRY(make_folders(there));
    for (const proto::Marker& marker : read_results(there)) {
        const auto end = ends.find(Attempt::from(marker.attempt()));
        if (end == ends.end()) continue;
        *end->second.mutable_ending() = marker.ending();
        *end->second.mutable_steps() = marker.steps();
    }
    return {};
}

/// Plays the part of the hosts' agents. It sends no Checkup, so no job starts.
void report(Cluster& cluster, Time now, const std::map<std::string, Ends>& by_host) {
    std::vector<AgentSpoke> reports;
    std::uint64_t last_agent = 0;
    for (const auto& [host, ends] : by_host) {
        const AgentId agent{++last_agent};
        AgentSpoke greeting{agent};
        declare_protocol(*greeting.message.mutable_hello());
        for (const auto& [attempt, ended] : ends) {
            attempt.to(*greeting.message.mutable_hello()->add_attempts());
            *reports.emplace_back(agent).message.mutable_ended() = ended;
        }
        cluster.apply(now, AgentArrived{agent, {host, true}});
        cluster.apply(now, std::move(greeting));
    }
    while (cluster.is_behind()) cluster.apply(now, Proceed{});
    // The first end of a job on several hosts decides, and a script's result must count for more than a loss.
    std::ranges::stable_partition(reports, [](const AgentSpoke& each) { return !has_lost_node(each.message.ended()); });
    for (AgentSpoke& each : reports) cluster.apply(now, std::move(each));
}

/// When the folder last heard from the earlier allocation. The time between two counts as no job's.
Time last_sign_of_life(const StateDir& dir, Time now) {
    std::error_code error;
    const auto written = std::filesystem::last_write_time(dir.pid_file(Daemon::Controller), error);
    return error ? now : std::chrono::floor<Duration>(std::chrono::file_clock::to_sys(written));
}

Result<> close_attempts(const StateDir& dir, const RunnableSite& runnable, const ResultReader& read_results) {
    const Time now = wall_clock();
    const StoreAddress address = store_of(dir, runnable);
    Store store = BERTH_TRY(Store::open(address));
    Snapshot snapshot = BERTH_TRY(BERTH_TRY(Archive::open(address)).snapshot(now));
    std::map<std::string, Ends> by_host = presume_lost(snapshot, last_sign_of_life(dir, now));
    if (by_host.empty()) return {};
    for (auto& [host, ends] : by_host) BERTH_TRY(add_results(dir, read_results, host, ends));

    Cluster cluster{now,
                    {Uid{::geteuid()}, real_hostname(), allocation_configuration(dir), Fleet::Joined},
                    runnable.site,
                    std::move(snapshot)};
    report(cluster, now, by_host);
    return store.commit(now, cluster.settle(now).changes);
}

}  // namespace

Result<> move_in(const StateDir& dir, const ResultReader& read_results) {
    const RunnableSite runnable = BERTH_TRY(load_site(allocation_configuration(dir)));
    if (store_of(dir, runnable).is_shared())
        return fail("a cluster in an allocation keeps its store in its folder", "take Store out of its berth.conf");
    BERTH_TRY(close_attempts(dir, runnable, read_results));

    std::error_code error;
    std::filesystem::remove_all(dir.file("hosts"), error);
    if (error) return fail("cannot clear " + dir.file("hosts") + ": " + error.message());
    BERTH_TRY(make_folders(dir));
    BERTH_TRY(found_cluster(dir, allocation_configuration(dir)));
    std::vector<std::string> hosts;
    hosts.reserve(runnable.site.nodes.size());
    for (const Node& node : runnable.site.nodes) hosts.push_back(node.host_name());
    return enrol_in_place(dir, runnable, hosts);
}

}  // namespace berth
