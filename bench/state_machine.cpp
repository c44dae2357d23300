/// What one event costs the state machine on a full cluster of 10,000 nodes, by the length of the queue.
///
/// The jobs are submitted separately, by 100 users, with 24 shapes and 5 time limits. One in twenty
/// takes several whole nodes, so there are always promises for the rest to be backfilled around.
/// Each iteration ends one running job and submits until the queue is as long as before.
/// With `limited`, so many more jobs of the same users wait behind a limit, ahead of all the others.

#include <chrono>
#include <memory>
#include <queue>
#include <random>

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "api/attempt.h"
#include "config/load.h"
#include "core/cluster.h"
#include "request/parse_line.h"

namespace berth {
namespace {

constexpr const char* slurm_conf = R"(
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
PriorityType=priority/multifactor
PriorityWeightAge=1000
PriorityWeightQOS=1000
AccountingStorageEnforce=limits
MaxJobCount=2000000
SlurmdTimeout=0
NodeName=n[00001-10000] CPUs=64 RealMemory=256000
PartitionName=main Nodes=ALL Default=YES)";

constexpr AgentId agent{1};

/// Under the QOS "capped", a user runs one job at a time.
Site site() {
    Site site = parse_site(slurm_conf).value().site;
    AccountTree& tree = site.first_accounts = Directory::foundation().to_tree();
    tree.qos.push_back({.name = "capped", .priority = 1, .limits = {{LimitKind::MaxJobs, std::string{tres_jobs}, 1}}});
    for (int user = 1000; user < 1100; ++user) {
        tree.users.push_back({fmt::format("user{}", user), "root"});
        tree.associations.push_back({.account = "root", .user = tree.users.back().name});
    }
    return site;
}

std::vector<std::string> serialized_requests(std::initializer_list<const char*> sizes) {
    std::vector<std::string> requests;
    for (const char* const size : sizes) {
        for (const int memory : {1000, 2000, 4000}) {
            for (const int hours : {1, 4, 12, 24, 72}) {
                proto::Request request;
                const std::string options = fmt::format("{} --mem-per-cpu={} -t {}:00:00", size, memory, hours);
                encode(parse_job_options(options).value(), *request.mutable_submit()->mutable_submission());
                requests.push_back(request.SerializeAsString());
            }
        }
    }
    return requests;
}

class Load {
public:
    Load(std::uint64_t waiting, std::uint64_t limited) : waiting_{waiting + limited} {
        turn(AgentArrived{agent, {.speaks_for_root = true}});
        AgentSpoke hello{agent};
        hello.message.mutable_hello();
        turn(std::move(hello));
        const std::vector<std::string> capped = serialized_requests({"-c1 -q capped", "-c64 -q capped"});
        for (std::uint64_t job = 0; job < limited; ++job) {
            cluster_.apply(now_, submission(capped));
            if (job % 1000 == 0) settle();
        }
        while (is_short_of_jobs()) {
            for (int job = 0; job < 1000; ++job) cluster_.apply(now_, submission());
            settle();
        }
        // Until the jobs that started together have drifted apart.
        for (int job = 0; job < 2000; ++job) {
            end_one();
            while (is_short_of_jobs()) submit_one();
        }
    }

    bool is_short_of_jobs() const { return cluster_.state().jobs.task_count() - ends_.size() < waiting_; }

    /// Each returns the seconds that the state machine took, with the starts that followed.
    double submit_one() { return turn(submission()); }

    double end_one() {
        const auto [time, job] = ends_.top();
        ends_.pop();
        now_ = std::max(now_, time);
        AgentSpoke event{agent};
        Attempt{job}.to(*event.message.mutable_ended()->mutable_attempt());
        encode(Ending{now_}, *event.message.mutable_ended()->mutable_ending());
        return turn(std::move(event));
    }

    /// Raises the limit of a user who is under none that matters.
    double change_a_limit() {
        const Association& before = *cluster_.state().directory.find({"root", "root"});
        Association after = before;
        set_limit(after.limits, LimitKind::MaxJobs, tres_jobs,
                  find_limit(before.limits, LimitKind::MaxJobs, tres_jobs).value_or(0) + 1);
        proto::Request request;
        encode(AccountChange{{.associations = {before}}, {.associations = {after}}},
               *request.mutable_change_accounts()->mutable_change());
        AgentSpoke event{agent};
        event.message.mutable_relayed()->set_request(request.SerializeAsString());
        return turn(std::move(event));
    }

private:
    AgentSpoke submission() { return submission(random_() % 20 == 0 ? wide_ : narrow_); }

    AgentSpoke submission(const std::vector<std::string>& requests) {
        AgentSpoke event{agent};
        proto::Relayed& relayed = *event.message.mutable_relayed();
        const std::uint32_t user = 1000 + random_() % 100;
        encode(Identity{Uid{user}, Gid{user}, fmt::format("user{}", user)}, *relayed.mutable_caller());
        relayed.set_request(requests[random_() % requests.size()]);
        return event;
    }

    double turn(Event event) {
        const auto start = std::chrono::steady_clock::now();
        cluster_.apply(now_, std::move(event));
        settle();
        return std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
    }

    /// A job runs for a random part of its limit.
    void settle() {
        do {
            for (const Outgoing& outgoing : cluster_.settle(now_).messages) {
                if (!outgoing.message.has_launch()) continue;
                const proto::Control& control = outgoing.message.launch().control();
                const Duration limit = Time{Duration{control.deadline()}} - now_;
                ends_.emplace(now_ + Duration{random_() % limit.count()}, Attempt::from(control.attempt()).job);
            }
        } while (cluster_.next_due() == now_);
    }

    std::uint64_t waiting_;
    std::mt19937 random_{1};
    std::vector<std::string> narrow_ = serialized_requests({"-c1", "-c4", "-c8", "-c16", "-c32", "-c64"});
    std::vector<std::string> wide_ = serialized_requests({"-N4 --exclusive", "-N16 --exclusive"});
    Time now_{std::chrono::sys_days{std::chrono::January / 1 / 2030}};
    Cluster cluster_{now_, {}, site(), {}};
    std::priority_queue<std::pair<Time, JobId>, std::vector<std::pair<Time, JobId>>, std::greater<>> ends_;
};

void submission(benchmark::State& state) {
    Load load(state.range(0), state.range(1));
    while (state.KeepRunning()) {
        while (!load.is_short_of_jobs()) load.end_one();
        state.SetIterationTime(load.submit_one());
    }
}

void job_end(benchmark::State& state) {
    Load load(state.range(0), state.range(1));
    while (state.KeepRunning()) {
        while (load.is_short_of_jobs()) load.submit_one();
        state.SetIterationTime(load.end_one());
    }
}

void change_of_limit(benchmark::State& state) {
    Load load(state.range(0), state.range(1));
    while (state.KeepRunning()) state.SetIterationTime(load.change_a_limit());
}

void by_queue_length(benchmark::internal::Benchmark* each) {
    each->ArgNames({"waiting", "limited"})->Args({10'000, 0})->Args({1'000'000, 0})->Args({10'000, 1'000'000});
    each->UseManualTime()->Unit(benchmark::kMicrosecond);
}

BENCHMARK(submission)->Apply(by_queue_length)->Iterations(3000);
BENCHMARK(job_end)->Apply(by_queue_length)->Iterations(3000);
BENCHMARK(change_of_limit)->Apply(by_queue_length)->Iterations(3);

}  // namespace
}  // namespace berth
