/// What it costs to work fair share out again for 10,000 users, all of whom have used something.
///
/// They are in 500 accounts under 20 faculties. Each has a job running and another waiting, so the
/// time includes putting the queue in its new order.

#include <random>

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "config/load.h"
#include "core/cluster.h"
#include "request/parse_line.h"

namespace berth {
namespace {

constexpr int users = 10'000;
constexpr AgentId agent{1};

Site site_with_accounts(std::mt19937& random) {
    Site site = parse_site(R"(
        SelectType=select/cons_tres
        SelectTypeParameters=CR_Core
        AccountingStorageEnforce=associations
        PriorityType=priority/multifactor
        PriorityWeightFairshare=100000
        SlurmdTimeout=0
        NodeName=n[001-100] CPUs=100
        PartitionName=main Nodes=ALL Default=YES)")
                    .value()
                    .site;
    AccountTree& tree = site.first_accounts = Directory::foundation().to_tree();
    const auto add = [&](const std::string& account, const std::string& user) {
        tree.associations.push_back(
            {.account = account, .user = user, .shares = static_cast<std::uint32_t>(1 + random() % 9)});
    };
    for (int account = 0; account < 520; ++account) {
        tree.accounts.push_back(
            {fmt::format("a{}", account), account < 20 ? "root" : fmt::format("a{}", account % 20)});
        add(tree.accounts.back().name, "");
    }
    for (int user = 0; user < users; ++user) {
        tree.users.push_back({fmt::format("u{}", user), fmt::format("a{}", 20 + user % 500)});
        add(tree.users.back().default_account, tree.users.back().name);
    }
    return site;
}

/// Each user has used another amount before.
Snapshot with_past_use(const Site& site, Time now, std::mt19937& random) {
    Snapshot snapshot;
    for (std::uint32_t id = 1; id <= site.first_accounts.associations.size(); ++id)
        snapshot.meters[{LimitOwner::Association, id}] = {now, {{"billing", static_cast<double>(random() % 100'000)}}};
    return snapshot;
}

void submit_for_everyone(Cluster& cluster, Time now) {
    proto::Request request;
    encode(parse_job_options("-n1").value(), *request.mutable_submit()->mutable_submission());
    for (std::uint32_t user = 0; user < users; ++user) {
        AgentSpoke event{agent};
        proto::Relayed& relayed = *event.message.mutable_relayed();
        encode(Identity{Uid{1000 + user}, Gid{1000}, fmt::format("u{}", user)}, *relayed.mutable_caller());
        relayed.set_request(request.SerializeAsString());
        cluster.apply(now, std::move(event));
    }
    do cluster.settle(now);
    while (cluster.next_due() == now);
}

void fair_share(benchmark::State& state) {
    std::mt19937 random{1};
    Time now{std::chrono::sys_days{std::chrono::January / 1 / 2030}};
    const Site site = site_with_accounts(random);
    Cluster cluster{now, {}, site, with_past_use(site, now, random)};
    cluster.apply(now, AgentArrived{agent});
    AgentSpoke hello{agent};
    hello.message.mutable_hello();
    cluster.apply(now, std::move(hello));
    submit_for_everyone(cluster, now);
    submit_for_everyone(cluster, now);

    while (state.KeepRunning()) {
        cluster.settle(now += site.priority.period);
        if (cluster.state().shares->computed != now) state.SkipWithError("fair share was not worked out");
    }
    state.counters["running"] = static_cast<double>(cluster.state().planner().running_count());
}

BENCHMARK(fair_share)->Iterations(100)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace berth
