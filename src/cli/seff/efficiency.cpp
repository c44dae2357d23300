#include "cli/seff/efficiency.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/facts/job.h"
#include "cli/facts/step.h"
#include "syntax/duration.h"
#include "syntax/memory.h"

namespace berth::cli::seff {
namespace {

/// Room for the next run to be slower or larger than this one.
constexpr double time_margin = 1.5;
constexpr double size_margin = 1.25;
/// A smaller saving than this is not worth a change.
constexpr double worthwhile = 0.75;
/// A shorter run is mostly start-up, and says little of how many CPUs it can use.
constexpr Duration telling_run = 30s;

/// The most that is held at one time, of amounts that are each held for a while.
class Peak {
public:
    void add(const Step& step, std::uint64_t amount) {
        const Time end = step.ending ? step.ending->time : Time::max();
        if (is_script(step)) {
            throughout_ += amount;
        } else if (end == step.started) {
            moments_[end].passing = std::max(moments_[end].passing, amount);
        } else {
            moments_[step.started].taken += amount;
            moments_[end].freed += amount;
        }
    }

    std::uint64_t value() const {
        std::uint64_t held = 0;
        std::uint64_t most = 0;
        for (const auto& [time, moment] : moments_) {
            held -= moment.freed;
            most = std::max(most, held + std::max(moment.taken, moment.passing));
            held += moment.taken;
        }
        return throughout_ + most;
    }

private:
    /// Steps that follow one another often share a second, so those that only touch do not add up.
    struct Moment {
        std::uint64_t freed = 0;
        std::uint64_t passing = 0;
        std::uint64_t taken = 0;
    };

    std::uint64_t throughout_ = 0;
    std::map<Time, Moment> moments_;
};

std::string format_size(double kib) {
    constexpr std::array units{"MB", "GB", "TB", "PB"};
    double size = kib / 1024;
    std::size_t unit = 0;
    for (; size >= 1024 && unit + 1 < units.size(); ++unit) size /= 1024;
    return fmt::format("{:.2f} {}", size, units.at(unit));
}

double percent(double part, double whole) { return whole > 0 ? 100 * part / whole : 0; }

std::int64_t round_up(double amount, std::int64_t unit) {
    return std::max<std::int64_t>(1, std::ceil(amount / static_cast<double>(unit))) * unit;
}

/// The most that any of the jobs needed.
struct Needs {
    Duration elapsed{};
    double busy_cpus = 0;
    std::uint64_t node_memory_kib = 0;
    bool ran_out_of_time = false;
    bool ran_out_of_memory = false;
    bool has_steps = false;

    void cover(const Job& job) {
        const Consumption used = consumption_of(job);
        const Duration time = job.elapsed(job.ending->time);
        elapsed = std::max(elapsed, time);
        busy_cpus = std::max(busy_cpus, Seconds{used.cpu} / std::max(time, 1s));
        node_memory_kib = std::max(node_memory_kib, used.node_memory_kib);
        ran_out_of_time = ran_out_of_time || job.state == JobState::Timeout;
        ran_out_of_memory = ran_out_of_memory || job.state == JobState::OutOfMemory;
        has_steps = has_steps || !std::ranges::all_of(job.run->steps, is_script);
    }
};

std::optional<Suggestion> suggest_time(const Job& job, const Needs& needs) {
    const auto option = [](Duration limit) { return "--time=" + format_duration_padded(limit); };
    if (needs.ran_out_of_time)
        return Suggestion{option(2 * job.time_limit), "it reached its limit of " + format_cpu_time(job.time_limit)};
    const double wanted = Seconds{needs.elapsed}.count() * time_margin;
    const Duration limit{round_up(wanted, Duration{wanted > Seconds{4h}.count() ? 1h : 5min}.count())};
    if (needs.ran_out_of_memory || limit > job.time_limit * worthwhile) return std::nullopt;
    return Suggestion{option(limit), fmt::format("it ran for {}, and a short job fits into more gaps",
                                                 format_cpu_time(needs.elapsed))};
}

/// Also changes `cpus`, which are those of the job's largest node.
std::optional<Suggestion> suggest_cpus(const Job& job, const Needs& needs, std::int64_t& cpus) {
    if (needs.elapsed < telling_run || needs.ran_out_of_memory || job.request().resources.exclusive)
        return std::nullopt;
    const std::int64_t per_task = job.request().resources.cpus_per_task.value_or(1);
    const std::uint32_t tasks = job.run->tasks;
    const std::string reason =
        fmt::format("on average it kept {:.1f} of its {} busy", needs.busy_cpus, counted(job.run->held.cpus, "CPU"));
    if (tasks > 1 && !needs.has_steps && needs.busy_cpus <= static_cast<double>(per_task) * 1.05) {
        cpus = per_task;
        return Suggestion{"--nodes=1 --ntasks=1", reason + ", and started no tasks with srun"};
    }
    const double busy = needs.busy_cpus / tasks;
    const std::int64_t wanted = busy < 1.05 ? 1 : round_up(busy * size_margin, 1);
    if (static_cast<double>(wanted) > static_cast<double>(per_task) * worthwhile) return std::nullopt;
    cpus = std::max<std::int64_t>(1, cpus * wanted / per_task);
    return Suggestion{fmt::format("--cpus-per-task={}", wanted), reason};
}

/// With the option that the job used, since sbatch refuses two of them together.
std::optional<Suggestion> suggest_memory(const Job& job, const Needs& needs, const NodeShare& share,
                                         std::int64_t cpus) {
    const auto held = static_cast<double>(share.memory.count());
    const double used = static_cast<double>(needs.node_memory_kib) / 1024;
    if (held == 0 || (used == 0 && !needs.ran_out_of_memory)) return std::nullopt;

    const ResourceRequest& asked = job.request().resources;
    const std::int64_t gpus = units_in(share.gres, {"gpu"});
    const std::int64_t parts = asked.memory_per_cpu ? cpus : asked.memory_per_gpu ? std::max<std::int64_t>(gpus, 1) : 1;
    const double wanted = (needs.ran_out_of_memory ? 2 * held : used * size_margin) / static_cast<double>(parts);
    const Mebibytes size{round_up(wanted, wanted > 4096 ? 1024 : 100)};
    const std::string option = fmt::format("--{}={}",
                                           asked.memory_per_cpu   ? "mem-per-cpu"
                                           : asked.memory_per_gpu ? "mem-per-gpu"
                                                                  : "mem",
                                           format_memory(size));

    const std::string_view where = job.run->shares.size() > 1 ? " on a node" : "";
    if (needs.ran_out_of_memory)
        return Suggestion{option, fmt::format("it ran out of its {}{}", format_size(held * 1024), where)};
    const bool saves = static_cast<double>((size * parts).count()) <= held * worthwhile;
    const bool follows_cpus = job.run->memory_per_cpu && std::cmp_not_equal(cpus, share.cpus.size());
    const bool is_tight = used > held * 0.95;
    if (!saves && !follows_cpus && !is_tight) return std::nullopt;
    return Suggestion{option,
                      fmt::format("it used {} of its {}{}", format_size(used * 1024), format_size(held * 1024), where)};
}

}  // namespace

Consumption consumption_of(const Job& job) {
    Consumption used;
    Peak all;
    std::map<std::string_view, Peak> nodes;
    std::uint64_t tasks = 0;
    for (const Step& step : job.run->steps) {
        if (!step.ending) continue;
        const Usage& usage = step.ending->usage;
        used.cpu += usage.user_cpu + usage.system_cpu;
        const std::uint64_t total = std::max(usage.total_rss_kib, usage.max_rss_kib);
        all.add(step, total);
        for (const StepShare& share : step.shares)
            nodes[share.node].add(step, std::min(total, usage.max_rss_kib * share.ranks.size()));
        tasks += step.tasks;
    }
    used.memory_kib = all.value();
    for (const auto& [node, peak] : nodes) used.node_memory_kib = std::max(used.node_memory_kib, peak.value());
    used.is_memory_estimated = tasks > 1;
    return used;
}

std::string describe(const Job& job, const std::string& cluster, Time now) {
    std::string text = fmt::format("Job ID: {}\n", job.id);
    if (job.array) text += fmt::format("Array Job ID: {}\n", display_id(job));
    text += fmt::format("Cluster: {}\nUser/Group: {}/{}\nState: {}", cluster, printable(job.owner().user),
                        printable(job.owner().group), to_string(job.state));
    if (has_ended(job.state)) text += fmt::format(" (exit code {})", exit_of(job).code);
    const Tres& held = tres_of(job);
    text += held.cpus == 1
                ? "\nCores: 1\n"
                : fmt::format("\nNodes: {}\nCores per node: {}\n", held.nodes, held.cpus / std::max(held.nodes, 1U));
    if (!job.run)
        return text + fmt::format("Efficiency not available for jobs in the {} state.\n", to_string(job.state));

    const Consumption used = consumption_of(job);
    const Duration wall = job.elapsed(now);
    const auto memory = static_cast<double>(held.memory.count()) * 1024;
    const auto used_memory = static_cast<double>(used.memory_kib);
    text += fmt::format("CPU Utilized: {}\n", format_cpu_time(std::chrono::round<Duration>(used.cpu)));
    text += fmt::format("CPU Efficiency: {:.2f}% of {} core-walltime\n",
                        percent(Seconds{used.cpu}.count(), Seconds{wall * held.cpus}.count()),
                        format_cpu_time(wall * held.cpus));
    text += fmt::format("Job Wall-clock time: {}\n", format_cpu_time(wall));
    text += fmt::format("Memory Utilized: {}{}\n", format_size(used_memory),
                        used.is_memory_estimated ? " (estimated maximum)" : "");
    return text + fmt::format("Memory Efficiency: {:.2f}% of {}\n", percent(used_memory, memory), format_size(memory));
}

std::optional<std::vector<Suggestion>> suggest(std::span<const Job> jobs) {
    Needs needs;
    const Job* example = nullptr;
    for (const Job& job : jobs) {
        const bool is_telling =
            job.state == JobState::Completed || job.state == JobState::Timeout || job.state == JobState::OutOfMemory;
        if (!job.run || job.run->shares.empty() || !is_telling) continue;
        needs.cover(job);
        example = &job;
    }
    if (example == nullptr) return std::nullopt;

    const NodeShare& share = *std::ranges::max_element(example->run->shares, {}, &NodeShare::memory);
    std::int64_t cpus = std::max(1U, share.cpus.size());
    const std::array each{suggest_time(*example, needs), suggest_cpus(*example, needs, cpus),
                          suggest_memory(*example, needs, share, cpus)};
    std::vector<Suggestion> suggestions;
    for (const std::optional<Suggestion>& suggestion : each) {
        if (suggestion) suggestions.push_back(*suggestion);
    }
    return suggestions;
}

}  // namespace berth::cli::seff
