/// The keys of `scontrol update JobId=`.

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/scontrol/changes.h"
#include "request/parse_line.h"
#include "syntax/date.h"
#include "syntax/duration.h"
#include "syntax/memory.h"

namespace berth::cli::scontrol {
namespace {

using C = JobChanges&;
using Text = std::string_view;
using Request = proto::JobRequest;
using Resources = proto::ResourceRequest;
using Files = proto::JobFiles;

constexpr std::int32_t default_nice = 100;

Request& request(C changes) { return *changes.update.mutable_changes(); }
Resources& resources(C changes) { return *request(changes).mutable_resources(); }

/// The part of the request that has a member.
template <class Part, class Member>
Part& part(C changes, Member Part::* /*member*/) {
    if constexpr (std::is_same_v<Part, Request>) return request(changes);
    if constexpr (std::is_same_v<Part, Resources>) return resources(changes);
    if constexpr (std::is_same_v<Part, Files>) return *changes.update.mutable_files();
    if constexpr (std::is_same_v<Part, proto::ActOnJobs::Update>) return changes.update;
}

template <auto open>
Result<> text(C changes, Text value) {
    *(part(changes, open).*open)() = value;
    return {};
}

template <auto set, auto parse>
Result<> parsed(C changes, Text value) {
    (part(changes, set).*set)(BERTH_TRY(parse(changes, value)));
    return {};
}

template <std::uint32_t least, std::uint32_t most = max_count>
Result<std::uint32_t> count(C /*changes*/, Text value) {
    const auto number = parse_number<std::uint32_t>(value);
    if (number && *number >= least && *number <= most) return *number;
    return fail(fmt::format("write a number from {} to {}", least, most));
}

Result<bool> flag(C /*changes*/, Text value) {
    if (value == "1" || abbreviates(value, "yes", 1)) return true;
    if (value == "0" || abbreviates(value, "no", 1)) return false;
    return fail("write yes or no, or 1 or 0");
}

Result<bool> inverse_flag(C changes, Text value) { return !BERTH_TRY(flag(changes, value)); }
Result<std::int64_t> size(C /*changes*/, Text value) { return BERTH_TRY(parse_memory(value)).count(); }
Result<std::int64_t> length(C /*changes*/, Text value) { return BERTH_TRY(parse_time_limit(value)).count(); }

Result<std::int64_t> moment(C changes, Text value) {
    return BERTH_TRY(parse_date(value, changes.now, Tense::Future)).time_since_epoch().count();
}

Result<std::int32_t> nice(C /*changes*/, Text value) {
    const auto number = parse_number<std::int32_t>(value.starts_with('+') ? value.substr(1) : value);
    if (number) return *number;
    return fail("write a whole number");
}

Result<> time_limit(C changes, Text value) {
    if (value.starts_with('+') || value.starts_with('-')) {
        changes.update.set_time_limit_change((value[0] == '+' ? 1 : -1) * BERTH_TRY(length(changes, value.substr(1))));
    } else {
        const std::int64_t seconds = BERTH_TRY(length(changes, value));
        request(changes).set_time_limit(seconds == 0 ? unlimited.count() : seconds);
    }
    return {};
}

/// What sbatch makes of the value as that of one of its options.
Result<JobRequest> as_option(Text option, Text value) {
    if (value.find_first_of(" \t\n\"'\\#") != Text::npos) return fail("write one word");
    return BERTH_TRY(parse_job_options(fmt::format("--{}={}", option, value))).request;
}

Result<> node_count(C changes, Text value) {
    const ResourceRequest asked = BERTH_TRY(as_option("nodes", value)).resources;
    resources(changes).set_min_nodes(asked.min_nodes.value_or(1));
    resources(changes).set_max_nodes(asked.max_nodes.value_or(1));
    return {};
}

Result<> mail_types(C changes, Text value) {
    request(changes).set_mail_types(BERTH_TRY(as_option("mail-type", value)).mail_types);
    return {};
}

/// Zero lifts the wish.
Result<> switches(C changes, Text value) {
    const JobRequest asked = BERTH_TRY(as_option("switches", value));
    request(changes).set_max_switches(asked.max_switches.value_or(0));
    if (asked.switch_wait) request(changes).set_switch_wait(asked.switch_wait->count());
    return {};
}

Result<> total_cpus(C changes, Text value) {
    changes.cpus = BERTH_TRY(count<1>(changes, value));
    return {};
}

Result<> work_dir(C changes, Text value) {
    if (!value.starts_with('/')) return fail("write an absolute path");
    return text<&Files::mutable_work_dir>(changes, value);
}

/// The value of --gpus and its relatives, from the form that `scontrol show job` gives it.
template <auto open>
Result<> gpus(C changes, Text value) {
    constexpr Text prefix = "gres:gpu:";
    std::vector<std::string> items = split_list(value);
    for (std::string& item : items) {
        if (!item.starts_with(prefix)) return fail("write gres:gpu:COUNT or gres:gpu:TYPE:COUNT");
        item.erase(0, prefix.size());
    }
    return text<open>(changes, join(items, ","));
}

/// Slurm keeps --gres and --gpus-per-node in one list, so this replaces both.
Result<> gres(C changes, Text value) {
    resources(changes).set_gpus_per_node("");
    return text<&Resources::mutable_gres>(changes, value);
}

template <auto member>
Result<> choose(C changes, Text value) {
    changes.*member = {std::string{value}};
    return {};
}

struct Key {
    Text keyword;
    std::size_t least;
    Result<> (*read)(C, Text);
    Text refusal;
};

constexpr Key refused(Text keyword, std::size_t least, Text why) { return {keyword, least, nullptr, why}; }

using Update = proto::ActOnJobs::Update;

// clang-format off
constexpr auto keys = std::to_array<Key>({
    {"JobId", 3, choose<&JobChanges::ids>},
    {"JobName", 4, choose<&JobChanges::name>},
    {"Name", 2, choose<&JobChanges::name>},
    {"UserID", 3, choose<&JobChanges::owners>},

    {"Account", 1, text<&Request::mutable_account>},
    {"ArrayTaskThrottle", 10, parsed<&Update::set_throttle, count<0>>},
    {"Comment", 3, text<&Request::mutable_comment>},
    {"Contiguous", 3, parsed<&Resources::set_contiguous, flag>},
    {"CPUsPerTask", 9, parsed<&Resources::set_cpus_per_task, count<1>>},
    {"Dependency", 1, text<&Update::mutable_dependency>},
    {"Deadline", 3, parsed<&Request::set_deadline, moment>},
    {"EligibleTime", 2, parsed<&Request::set_begin, moment>},
    {"EndTime", 2, parsed<&Update::set_end_time, moment>},
    {"ExcNodeList", 3, text<&Resources::mutable_excluded_nodes>},
    {"Features", 1, text<&Resources::mutable_constraint>},
    {"Gres", 2, gres},
    {"Licenses", 1, text<&Resources::mutable_licences>},
    {"MailType", 5, mail_types},
    {"MailUser", 5, text<&Request::mutable_mail_user>},
    {"MinCPUsNode", 4, parsed<&Resources::set_min_cpus_per_node, count<1>>},
    {"MinMemoryCPU", 10, parsed<&Resources::set_memory_per_cpu, size>},
    {"MinMemoryNode", 10, parsed<&Resources::set_memory_per_node, size>},
    {"MinTmpDiskNode", 5, parsed<&Resources::set_tmp_disk, size>},
    {"Nice", 2, parsed<&Request::set_nice, nice>},
    {"NodeList", 8, text<&Resources::mutable_required_nodes>},
    {"NumCPUs", 6, total_cpus},
    {"NumNodes", 6, node_count},
    {"NumTasks", 6, parsed<&Resources::set_tasks, count<1>>},
    {"OverSubscribe", 2, parsed<&Resources::set_exclusive, inverse_flag>},
    {"Partition", 2, text<&Request::mutable_partitions>},
    {"Priority", 2, parsed<&Update::set_priority, count<0, 0xfffffffd>>},
    {"Prefer", 3, text<&Resources::mutable_prefer>},
    {"QOS", 2, text<&Request::mutable_qos>},
    {"ReqCores", 4, parsed<&Resources::set_cores_per_socket, count<1>>},
    {"ReqNodeList", 8, text<&Resources::mutable_required_nodes>},
    {"ReqNodes", 8, node_count},
    {"ReqProcs", 8, total_cpus},
    {"ReqSockets", 4, parsed<&Resources::set_sockets_per_node, count<1>>},
    {"ReqThreads", 4, parsed<&Resources::set_threads_per_core, count<1>>},
    {"Requeue", 4, parsed<&Request::set_requeue, flag>},
    {"ReservationName", 3, text<&Request::mutable_reservation>},
    {"Shared", 2, parsed<&Resources::set_exclusive, inverse_flag>},
    {"StartTime", 2, parsed<&Request::set_begin, moment>},
    {"StdErr", 6, text<&Files::mutable_error>},
    {"StdIn", 5, text<&Files::mutable_input>},
    {"StdOut", 6, text<&Files::mutable_output>},
    {"Switches", 5, switches},
    {"TasksPerNode", 2, parsed<&Resources::set_tasks_per_node, count<1>>},
    {"TimeLimit", 5, time_limit},
    {"TimeMin", 5, parsed<&Request::set_min_time, length>},
    {"TresPerJob", 8, gpus<&Resources::mutable_gpus>},
    {"TresPerNode", 8, gres},
    {"TresPerSocket", 8, gpus<&Resources::mutable_gpus_per_socket>},
    {"TresPerTask", 8, gpus<&Resources::mutable_gpus_per_task>},
    {"WCKey", 1, text<&Request::mutable_wckey>},
    {"WorkDir", 2, work_dir},

    refused("AdminComment", 6, "a job has one comment: set Comment"),
    refused("BurstBuffer", 1, "there are no burst buffers"),
    refused("Clusters", 8, "Berth runs one cluster"),
    refused("ClusterFeatures", 8, "Berth runs one cluster"),
    refused("CoreSpec", 4, "no cores are kept for the system"),
    refused("DelayBoot", 5, "nodes are never rebooted"),
    refused("Reboot", 3, "nodes are never rebooted"),
    refused("ResetAccrueTime", 5, "holding a job and releasing it resets its age"),
    refused("SiteFactor", 5, "set Nice or Priority"),
    refused("ThreadSpec", 4, "no threads are kept for the system"),
});
// clang-format on

/// Rewrites the forms that are not Key=value: "Nice" alone, and "TimeLimit+=5" for "TimeLimit=+5".
std::string plain_form(const std::string& word) {
    if (abbreviates(word, "Nice", 2)) return fmt::format("Nice={}", default_nice);
    if (equals_ignoring_case(word, "ResetAccrueTime")) return word + "=";
    const auto [key, value] = Assignment{word};
    const bool is_step = value && (key.ends_with('+') || key.ends_with('-'));
    if (is_step && abbreviates(key.substr(0, key.size() - 1), "TimeLimit", 5))
        return fmt::format("TimeLimit={}{}", key.back(), *value);
    return word;
}

}  // namespace

Result<> JobChanges::share_cpus(const Job& job) {
    Resources& asked = resources(*this);
    const std::uint32_t tasks = asked.has_tasks() ? asked.tasks() : job.spec->demand.tasks;
    const std::uint32_t each = *cpus / std::max(tasks, 1U);
    if (each * tasks != *cpus || (asked.has_cpus_per_task() && asked.cpus_per_task() != each)) {
        return fail(fmt::format("scontrol: error: Invalid NumCPUs value: {}", *cpus),
                    fmt::format("each of the job's tasks gets CPUsPerTask CPUs, and it has {}; set NumTasks too",
                                counted(tasks, "task")));
    }
    if (each != job.request().resources.cpus_per_task.value_or(1)) asked.set_cpus_per_task(each);
    return {};
}

Result<JobChanges> read_job_changes(Words words, Time now) {
    JobChanges changes{.now = now};
    for (const std::string& typed : words) {
        const std::string word = plain_form(typed);
        const Key* const key = BERTH_TRY(find_key(keys, word));
        const Text value = *Assignment{word}.value;
        const auto read = key->read(changes, value);
        if (read) continue;
        const std::string echo = key->read == time_limit ? "" : fmt::format(": {}", value);
        return fail(fmt::format("scontrol: error: Invalid {} value{}", key->keyword, echo), read.error().cause());
    }
    if (changes.ids && changes.name) request(changes).set_name(*std::exchange(changes.name, std::nullopt));
    if (changes.ids && !changes.owners.empty())
        return fail("scontrol: error: UserID is not supported beside JobId", "it chooses among the jobs of a JobName");
    if (changes.update.ByteSizeLong() == 0 && !changes.cpus) return fail("No changes specified");
    return changes;
}

}  // namespace berth::cli::scontrol
