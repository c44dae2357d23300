/// Command lines, jobs and a small cluster, for the tests of what the commands print.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "api/convert.h"
#include "base/process.h"
#include "cli/commands.h"
#include "cli/facts/cluster.h"
#include "cli/keywords.h"
#include "request/parse_line.h"
#include "support/results.h"

namespace berth::cli {

inline constexpr Time noon{1'800'014'400s};

inline std::vector<std::string> words_of(std::string_view line) { return split_command(line).value(); }

/// What `parse` makes of a command line.
auto parse_line(auto parse, std::string_view line) {
    std::vector<std::string> words = words_of(line);
    std::vector<char*> pointers = pointers_to(words);
    return parse(Arguments{pointers.data(), words.size()});
}

/// One of alice's, of one CPU and 1 GiB, submitted an hour before noon with these options of sbatch.
inline Job waiting_job(std::uint32_t id, std::string_view options) {
    JobSpec spec{.request = parse_job_options(options, noon).value().request,
                 .owner = {.uid = Uid{5001}, .gid = Gid{5001}, .user = "alice", .group = "alice"},
                 .demand = {.least = {.nodes = 1, .cpus = 1, .memory = Mebibytes{1024}, .billing = 1},
                            .memory_per_cpu = Mebibytes{1024}}};
    spec.demand.tasks = spec.request.resources.tasks.value_or(1);
    const Duration limit = spec.request.time_limit.value_or(unlimited);
    return {.id = JobId{id},
            .reason = Reason::Priority,
            .spec = pack(std::move(spec)),
            .files = pack(JobFiles{}),
            .submitted = noon - 1h,
            .eligible = noon - 1h,
            .time_limit = limit};
}

inline Job started(Job job, Time time, const std::string& node) {
    job.state = JobState::Running;
    job.reason = Reason::None;
    job.run = Run{.started = time,
                  .partition = job.request().partitions,
                  .shares = {{.node = node, .tasks = 1, .cpus = IndexSet{{0, 0}}, .memory = Mebibytes{1024}}},
                  .node_list = node,
                  .batch_host = node,
                  .held = job.spec->demand.least,
                  .tasks = 1,
                  .memory_per_cpu = Mebibytes{1024}};
    return job;
}

inline Job ended(Job job, const Ending& ending) {
    job.state = ending.outcome;
    job.ending = ending;
    return job;
}

inline Job as_range(Job job, std::string_view tasks, std::uint32_t throttle = 0) {
    job.array = ArrayPart{.array = job.id, .range = IndexSet::parse(tasks).value(), .throttle = throttle};
    return job;
}

/// n1 to n4, idle, with 4 CPUs each but for n4's 8. "main" has them all, and "quick" has n1.
inline ClusterStatus small_cluster() {
    ClusterStatus cluster{.name = "test"};
    cluster.partitions = {{.name = "main", .is_default = true},
                          {.name = "quick", .nodes = {NodeIndex{0}}, .max_time = 30min}};
    for (std::uint32_t i = 0; i < 4; ++i) {
        const Node node{.name = "n" + std::to_string(i + 1), .cpus = i == 3 ? 8U : 4U, .memory = Mebibytes{8192}};
        cluster.nodes.push_back({.node = node, .report = HostReport{}});
        cluster.partitions[0].nodes.push_back(NodeIndex{i});
    }
    return cluster;
}

}  // namespace berth::cli
