/// The load benchmark: see bench/scale, which runs it.

#include <sys/mount.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <deque>

#include <fmt/format.h>

#include "api/convert.h"
#include "api/daemon_lock.h"
#include "api/pulse.h"
#include "base/text.h"
#include "controller/founding.h"
#include "controller/registrar.h"
#include "load/must.h"
#include "load/rig.h"
#include "net/call.h"
#include "net/gate.h"
#include "store/store.h"

namespace berth::load {
namespace {

struct Setup {
    std::string programs;
    std::string folder;
    Size size;
    std::string store_url;
    StateDir dir{folder + "/state"};
    std::string configuration = write_configuration(folder, size, store_url);
};

void report(Rig& rig, std::string_view figure, std::string_view value) {
    const auto longest = rig.longest_event();
    fmt::print("{:48}{:>22}    {}\n", figure, value,
               longest ? fmt::format("longest event {} ms", longest->count()) : "no event of 25 ms");
    std::fflush(stdout);
}

std::string in_milliseconds(Seconds time) { return fmt::format("{:.1f} ms", time.count() * 1000); }
std::string in_seconds(Seconds time) { return fmt::format("{:.2f} s", time.count()); }
std::string per_second(std::uint64_t count, Seconds time) {
    return fmt::format("{:.0f} a second", static_cast<double>(count) / time.count());
}

std::string spread_of(std::span<const std::vector<Seconds>> by_client) {
    std::vector<Seconds> all;
    for (const std::vector<Seconds>& times : by_client) all.insert(all.end(), times.begin(), times.end());
    std::ranges::sort(all);
    return fmt::format("median {}, p99 {}, of {}", in_milliseconds(all[all.size() / 2]),
                       in_milliseconds(all[(all.size() * 99 - 1) / 100]), all.size());
}

Uid uid_numbered(std::uint32_t number) { return Uid{first_uid + number}; }

void poll(Rig& rig) {
    constexpr std::uint32_t pollers = 50;
    constexpr std::uint32_t submitters = 5;
    std::vector<Client> clients;
    for (std::uint32_t user = 1; user <= pollers; ++user)
        clients.push_back({{"squeue", "--me"}, uid_numbered(user), 1s});
    for (std::uint32_t user = 1; user <= submitters; ++user)
        clients.push_back({{"sbatch", "-D/", "-t60", "-c4", "--mem=1G", "--wrap=true"}, uid_numbered(user), 100ms});
    clients.push_back({{"squeue"}, uid_numbered(0)});
    const auto times = rig.run_clients(clients, 20s);
    report(rig, "squeue --me, from 50 users each second", spread_of(std::span{times}.first(pollers)));
    report(rig, "sbatch, 50 times a second", spread_of(std::span{times}.subspan(pollers, submitters)));
    report(rig, "squeue of every job, again and again", spread_of(std::span{times}.last(1)));
}

/// Ends running jobs at random, but never so fast that more than `slack` ends are yet to be stored.
void churn(Rig& rig, std::string_view figure, std::uint64_t jobs, std::uint64_t slack) {
    std::mt19937 random{1};
    const std::uint64_t launches = rig.launches;
    const std::uint64_t ends = rig.stored_ends;
    const std::size_t at_first = rig.agent.running();
    std::uint64_t sent = 0;
    const Seconds taken = rig.run_until([&] {
        for (; sent < rig.stored_ends - ends + slack && rig.agent.running() > 0; ++sent) rig.agent.end_one(random);
        return rig.launches - launches >= jobs && rig.stored_ends - ends >= jobs;
    });
    rig.run_until([&] { return rig.stored_ends - ends >= sent; });
    const std::size_t at_last = rig.agent.running();
    report(rig, fmt::format("{} ({} to {} running)", figure, at_first, at_last), per_second(jobs, taken));
    rig.rest(2s);
}

void restart(Rig& rig) {
    std::mt19937 random{1};
    rig.kill_controller();
    const Clock::time_point start = Clock::now();
    rig.start_controller();
    rig.run_command({"sbatch", "-D/", "--wrap=true"});
    const Seconds until_taken = Clock::now() - start;
    const std::uint64_t launches = rig.launches;
    for (std::size_t count = rig.agent.running() / 100 + 1; count > 0; --count) rig.agent.end_one(random);
    rig.run_until([&] { return rig.launches > launches; });
    report(rig, "restart until it takes jobs, and starts them",
           in_seconds(until_taken) + ", " + in_seconds(Clock::now() - start));
}

void run_queue(const Setup& setup, Case kind) {
    const Size size = setup.size;
    Rig rig{setup.programs, setup.dir, setup.configuration};
    rig.start_controller();
    Workload workload{kind, size};
    report(rig, "durable submissions, pipelined", per_second(size.jobs, rig.submit(workload, size.jobs)));
    rig.rest(2s);
    report(rig, "peak memory", fmt::format("{:.0f} MB", rig.peak_megabytes()));
    if (kind == Case::Mixed) poll(rig);
    restart(rig);
    rig.rest(2s);
    report(rig, "peak memory since", fmt::format("{:.0f} MB", rig.peak_megabytes()));

    report(rig, "sinfo", in_milliseconds(rig.run_command({"sinfo"})));
    report(rig, "berth why", in_milliseconds(rig.run_command({"berth", "why", fmt::to_string(size.jobs - 1)})));
    report(rig, "cancelling a tenth of the jobs", in_seconds(rig.run_command({"scancel", "--me"}, uid_numbered(0))));
    rig.rest(1s);
    churn(rig, "jobs run, 500 ends in flight", size.jobs / 20, 500);
    churn(rig, "jobs run, each ending at once", size.jobs / 5, size.jobs);
    report(rig, "peak memory since", fmt::format("{:.0f} MB", rig.peak_megabytes()));
    report(rig, "an array of 1,000,000 tasks",
           in_milliseconds(rig.run_command({"sbatch", "-D/", "-a1-1000000", "--wrap=true"}, uid_numbered(1))));
    report(rig, "a change of a limit",
           in_milliseconds(rig.run_command({"sacctmgr", "-i", "modify", "user", "user1", "set", "MaxJobs=100"})));
    rig.rest(Duration{1 + size.jobs / 150'000});
    report(rig, "peak memory at the end", fmt::format("{:.0f} MB", rig.peak_megabytes()));
}

/// Through the store's own writer, since running so many would take a quarter of an hour.
void write_history(const Setup& setup, std::uint32_t jobs) {
    Store store = must(Store::open(StoreAddress::in(setup.dir.store())));
    const Time now = wall_clock();
    Changes changes;
    for (std::uint32_t id = 1; id <= jobs; ++id) {
        const Time start = now - Duration{jobs - id} - 2h;
        const Identity owner = user_numbered(id % setup.size.users);
        const std::string node = node_numbered(id % setup.size.nodes);
        changes.jobs.push_back(
            {.id = JobId{id},
             .state = JobState::Completed,
             .spec = pack(JobSpec{{.name = fmt::format("run{}", id), .partitions = "main", .qos = "normal"}, owner}),
             .files = pack(JobFiles{.work_dir = owner.home, .command = fmt::format("job.sh {}", id)}),
             .submitted = start,
             .eligible = start,
             .run = Run{start, "main", {{node, 1, IndexSet{{0, 3}}}}, node, node, {1, 4}, 1},
             .ending = Ending{start + 1h}});
        if (id % 10'000 == 0 || id == jobs) must(store.commit(now, std::exchange(changes, {})));
    }
}

void run_history(const Setup& setup) {
    const std::uint32_t jobs = setup.size.jobs * 10;
    write_history(setup, jobs);
    Rig rig{setup.programs, setup.dir, setup.configuration};
    rig.start_controller();
    std::mt19937 random{1};
    std::vector<Seconds> times(200);
    for (Seconds& time : times) time = rig.run_command({"sacct", "-j", fmt::to_string(1 + random() % jobs)});
    report(rig, fmt::format("sacct -j among {} past jobs", jobs), spread_of({&times, 1}));
}

/// More than the controller takes at once. With many more, the one core that plays every host answers too late.
constexpr std::size_t calls_at_once = Gate::max_waiting + 100;

/// A node on a host of its own.
struct Host {
    TlsContext tls;
    Agent agent;
    std::optional<Call> call;
};

std::deque<Host> enrol_hosts(const Setup& setup) {
    must(found_cluster(setup.dir, setup.configuration));
    Registrar::Books books = must(Registrar::Books::open(StoreAddress::in(setup.dir.store(), setup.store_url)));
    std::deque<Host> hosts;
    for (std::uint32_t node = 0; node < setup.size.nodes; ++node) {
        const Time now = wall_clock();
        const Badge badge = must(books.registry.enrol(node_numbered(node), Clearance::Host, now + 24h)).back().badge;
        hosts.emplace_back(must(TlsContext::of(must(books.authority.make_credentials(now, badge)))));
    }
    return hosts;
}

/// Has each host report as often as it does where there is a standby, while one user submits.
void keep_in_touch(Rig& rig, std::deque<Host>& hosts) {
    constexpr std::size_t turns = 200;
    const Clock::time_point start = Clock::now();
    const Seconds at_first = rig.processor_time();
    Timer timer{rig.loop};
    std::size_t turn = 0;
    const std::function<void()> take_turn = [&] {
        for (std::size_t host = turn++ % turns; host < hosts.size(); host += turns) hosts[host].agent.report();
        timer.set(start + std::chrono::milliseconds{between_signs_of_life} * turn / turns - Clock::now(), take_turn);
    };
    take_turn();
    const auto times = rig.run_clients({{{"sbatch", "-D/", "-H", "--wrap=true"}, uid_numbered(1), 20ms}}, 20s);
    report(rig, "sbatch, among pulses and reports", spread_of(times));
    report(rig, "the controller's load meanwhile",
           fmt::format("{:.0f}% of a core", 100 * (rig.processor_time() - at_first) / (Clock::now() - start)));
}

void run_hosts(const Setup& setup) {
    Rig rig{setup.programs, setup.dir, ""};
    Workers resolver{rig.loop, 1};
    std::deque<Host> hosts = enrol_hosts(setup);
    std::deque<Host*> outside;
    const std::function<void()> call_next = [&] {
        if (outside.empty()) return;
        Host* const host = outside.front();
        outside.pop_front();
        Call::Wish wish{{"127.0.0.1", Site{}.controller_port}, host->tls, expect_controller};
        wish.opening.set_serve(true);
        host->call.emplace(rig.loop, resolver, std::move(wish), [&, host](Verdict<Call::Admitted> admitted) {
            admitted ? host->agent.connect(rig.loop, std::move(admitted->socket)) : outside.push_back(host);
            call_next();
        });
    };
    const auto connect_all = [&] {
        const std::uint64_t before = rig.welcomes;
        rig.start_controller();
        for (Host& host : hosts) {
            host.agent.on_message = [&](const proto::ToAgent& message) { rig.count(message); };
            outside.push_back(&host);
        }
        for (std::size_t call = 0; call < calls_at_once; ++call) call_next();
        return rig.run_until([&] { return rig.welcomes - before > hosts.size(); });
    };
    report(rig, "all hosts connecting at once, over TLS", in_seconds(connect_all()));
    Workload workload{Case::Mixed, setup.size};
    report(rig, "durable submissions, pipelined", per_second(setup.size.jobs, rig.submit(workload, setup.size.jobs)));
    rig.rest(2s);
    report(rig, "peak memory", fmt::format("{:.0f} MB", rig.peak_megabytes()));
    if (!setup.store_url.empty()) keep_in_touch(rig, hosts);
    rig.kill_controller();
    for (Host& host : hosts) host.agent.disconnect();
    report(rig, "all reconnecting to a new controller", in_seconds(connect_all()));
}

/// The mount namespace is this program's own.
void install_users(const Setup& setup) {
    const auto [users, groups] = user_database(setup.size);
    for (const auto& [name, text] : {std::pair{"/passwd", users}, {"/group", groups}}) {
        const std::string own = setup.folder + name;
        must(write_file(own, text, 0644));
        if (::mount(own.c_str(), fmt::format("/etc{}", name).c_str(), nullptr, MS_BIND, nullptr) != 0)
            give_up("cannot mount " + own);
    }
}

void run(std::span<const std::string> words) {
    constexpr auto cases =
        std::to_array<std::string_view>({"mixed", "shapes", "pinned", "chains", "history", "hosts", "standby"});
    const auto* const chosen = words.size() == 4 ? std::ranges::find(cases, words[2]) : cases.end();
    const std::uint32_t percent = chosen == cases.end() ? 0 : parse_number<std::uint32_t>(words[3]).value_or(0);
    if (percent == 0 || percent > 100 || ::getpid() != 1) give_up("run this through bench/scale");
    const Setup setup{words[0],
                      words[1],
                      {Size{}.nodes / 100 * percent, Size{}.jobs / 100 * percent},
                      *chosen == "standby" ? "postgresql://berth@127.0.0.1/postgres" : ""};
    install_users(setup);
    must(make_folders(setup.dir));
    fmt::print("{}: {} nodes, {} jobs\n", *chosen, setup.size.nodes, setup.size.jobs);
    if (*chosen == "history") return run_history(setup);
    if (*chosen == "hosts" || *chosen == "standby") return run_hosts(setup);
    run_queue(setup, static_cast<Case>(chosen - cases.begin()));
}

}  // namespace
}  // namespace berth::load

int main(int count, char** words) { berth::load::run(std::vector<std::string>{words + 1, words + count}); }
