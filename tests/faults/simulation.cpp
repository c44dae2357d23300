#include "faults/simulation.h"

#include <algorithm>
#include <array>

#include "config/load.h"
#include "faults/controller.h"
#include "faults/users.h"

namespace berth::faults {
namespace {

constexpr std::string_view slurm_conf = R"(
SlurmdTimeout=20
ReturnToService=2
KillWait=5
GresTypes=gpu
Licenses=solver:1
NodeName=n[1-3] CPUs=4 RealMemory=4000 Gres=gpu:2
PartitionName=main Nodes=ALL Default=YES
)";

constexpr Moment storm = 1min;
constexpr Moment longest_calm = 30min;

constexpr auto deletions = std::to_array<Sql>({
    "DELETE FROM jobs",
    "DELETE FROM open_submissions",
    "DELETE FROM retirements",
    "DELETE FROM steps",
    "DELETE FROM parts",
    "DELETE FROM submissions",
    "DELETE FROM contents",
    "DELETE FROM content_bytes",
    "DELETE FROM capacities",
    "DELETE FROM records",
});

/// All that one seed has of its own.
class Play {
public:
    Play(World& world, const Site& site, Store& store, Archive& archive)
        : world_{world}, vault_{store, archive, !world.one_in(3)} {
        controllers_.emplace_back("ctl1", world_, network_, witness_, vault_, site);
        if (vault_.is_shared) controllers_.emplace_back("ctl2", world_, network_, witness_, vault_, site);
        for (const Node& node : site.nodes) agents_.emplace_back(node.name, world_, network_, witness_);
        agents_.emplace_back("login", world_, network_, witness_);
        schedule_fault();
        // A deposed leader that has jobs soon has something to commit, and so finds out. One without does the most
        // harm.
        if (world_.one_in(4)) world_.after(900ms, [this] { controllers_.front().pause(world_.up_to(20s)); });
        world_.after(storm, [this] { calm_down(); });
    }

    void run() {
        while (!is_over()) {
            require(world_.now() < storm + longest_calm, "stuck: faults have stopped, and some job does not end");
            world_.step();
            if (vault_.commits_under_way == 0) witness_.check_accepted();
        }
        witness_.check_history(read_history());
    }

private:
    void schedule_fault() {
        world_.after(world_.up_to(4s), [this] {
            if (world_.strikes(1)) strike();
            if (world_.is_stormy()) schedule_fault();
        });
    }

    /// Other faults come with a message, a commit or an agent's orders.
    void strike() {
        Controller& controller = controllers_[world_.below(controllers_.size())];
        Agent& agent = agents_[world_.below(agents_.size())];
        switch (world_.below(11)) {
            case 0: return controller.crash();
            case 1:
            case 2:
            case 3: return controller.pause(world_.up_to(15s));
            case 4: return controller.set_clock(clock_error());
            case 5: return agent.set_clock(clock_error());
            case 6: return agent.crash();
            case 7: return agent.reboot();
            case 8: return agent.kill_shepherd();
            case 9: return network_.sever_any();
            default: return network_.partition(agent.host(), world_.up_to(35s));
        }
    }

    Duration clock_error() {
        world_.count("clock jumps");
        const Duration size = std::chrono::ceil<Duration>(world_.up_to(world_.one_in(3) ? 120min : 2min));
        return world_.one_in(2) ? size : -size;
    }

    void calm_down() {
        world_.trace("world", "faults stop");
        world_.calm_down();
        for (Controller& controller : controllers_) controller.set_clock(0s);
        for (Agent& agent : agents_) agent.set_clock(0s);
    }

    bool is_over() const {
        return !world_.is_stormy() && !users_.are_waiting() && vault_.commits_under_way == 0 &&
               std::ranges::all_of(agents_, &Agent::is_at_rest) &&
               std::ranges::count_if(controllers_, &Controller::leads) == 1 &&
               std::ranges::none_of(controllers_, &Controller::has_jobs) && !witness_.has_work_left();
    }

    std::vector<Job> read_history() {
        proto::ListHistory request;
        request.set_with_earlier_attempts(true);
        const HistoryQuery query = query_of(request, {});
        std::vector<Job> history;
        for (Bookmark bookmark; !bookmark.is_at_end();)
            std::ranges::move(must(vault_.archive.next_page(query, bookmark)), std::back_inserter(history));
        return history;
    }

    World& world_;
    Vault vault_;
    Network network_{world_};
    Witness witness_{world_};
    std::deque<Controller> controllers_;
    std::deque<Agent> agents_;
    Users users_{world_, witness_, agents_};
};

}  // namespace

Simulation::Simulation(const std::string& folder)
    : site_{must(parse_site(slurm_conf)).site},
      store_{must(Store::open(StoreAddress::in(folder)))},
      archive_{must(Archive::open(StoreAddress::in(folder)))},
      tables_{must(open_store(StoreAddress::in(folder)))} {}

Outcome Simulation::play(std::uint64_t seed, Plant plant) {
    empty_store();
    World world{seed, plant};
    std::optional<std::string> failure;
    try {
        Play{world, site_, store_, archive_}.run();
    } catch (const std::exception& broken) {
        failure = broken.what();
    }
    return {std::move(failure), world.take_trace(), world.tally()};
}

void Simulation::empty_store() {
    must(tables_->transact([&]() -> Result<> {
        for (const Sql deletion : deletions) BERTH_TRY(tables_->send(deletion));
        return {};
    }));
}

}  // namespace berth::faults
