#include "cli/facts/job.h"

#include <algorithm>
#include <cstdlib>

#include <fmt/core.h>

#include "base/text.h"
#include "syntax/hostlist.h"

namespace berth::cli {
namespace {

std::string prefixed(std::string_view prefix, std::string_view list) {
    std::vector<std::string> items = split_list(list);
    for (std::string& item : items) {
        if (!item.starts_with("gres:")) item.insert(0, prefix);
    }
    return join(items, ",");
}

std::string as_gpus(std::string_view list) { return prefixed("gres:gpu:", list); }

}  // namespace

std::string format_exit(ExitStatus exit) { return fmt::format("{}:{}", exit.code, exit.signal); }

std::optional<Time> eligible_time(const Job& job) { return job.eligible ? job.eligible : job.request().begin; }

std::optional<Time> accrue_time(const Job& job, Time now) { return job.accruing <= now ? job.accruing : std::nullopt; }

std::optional<Time> start_time(const Job& job, Time now) {
    if (job.run) return job.run->started;
    if (job.ending) return job.ending->time;
    if (job.forecast) return job.forecast->start;
    const std::optional<Time> eligible = eligible_time(job);
    return eligible > now ? eligible : std::nullopt;
}

std::optional<Time> end_time(const Job& job, Time now) {
    if (job.ending) return job.ending->time;
    if (job.time_limit >= unlimited && !(job.run && job.run->cutoff)) return std::nullopt;
    if (job.run) return job.limit_reached(now);
    return start_time(job, now).transform([&](Time start) { return start + job.time_limit; });
}

std::string reason_text(const Job& job, const NodeNames& closed) {
    const std::string_view reason = to_string(job.reason);
    if (job.reason != Reason::ReqNodeNotAvail) return std::string{reason};
    auto nodes = expand_hostlist(job.request().resources.required_nodes).value_or(std::vector<std::string>{});
    std::erase_if(nodes, [&](const std::string& node) { return !closed.contains(node); });
    std::ranges::sort(nodes, host_less);
    return nodes.empty() ? std::string{reason} : fmt::format("{}, UnavailableNodes:{}", reason, fold_hostlist(nodes));
}

Time last_evaluated(const Job& job, Time now) {
    return job.state == JobState::Pending ? now : start_time(job, now).value_or(now);
}

JobRef ref_to(const Job& job) {
    if (!job.array) return {job.id};
    const std::optional<std::uint32_t> task = job.array->task;
    return {job.array->array, task ? IndexSet{{*task, *task}} : job.array->range};
}

void collapse_lone_task(Job& job) {
    if (job.is_range() && job.array->range.size() == 1) job.array->task = std::exchange(job.array->range, {}).front();
}

void present_chosen_tasks(std::span<Job> jobs, std::span<const JobRef> asked) {
    if (asked.empty()) return;
    for (Job& job : jobs) {
        const auto names_whole = [&](const JobRef& ref) { return !ref.tasks && names(ref, job); };
        if (!job.is_range() || std::ranges::any_of(asked, names_whole)) continue;
        job.array->throttle = 0;
        collapse_lone_task(job);
    }
}

MemoryRequest memory_request(const Job& job) {
    const Demand& demand = job.spec->demand;
    if (const auto per_cpu = job.run ? job.run->memory_per_cpu : demand.memory_per_cpu) return {*per_cpu, true};
    return {(job.run ? job.run->memory_per_node : demand.memory_per_node).value_or(Mebibytes{})};
}

const char* oversubscription(const Job& job) { return job.request().resources.exclusive ? "NO" : "OK"; }

std::string tres_per_job(const Job& job) { return as_gpus(job.request().resources.gpus); }

std::string tres_per_node(const Job& job) {
    const ResourceRequest& resources = job.request().resources;
    const std::string_view gres = equals_ignoring_case(resources.gres, "none") ? std::string_view{} : resources.gres;
    return prefixed("gres:", fmt::format("{},{}", as_gpus(resources.gpus_per_node), gres));
}

std::string tres_per_socket(const Job& job) { return as_gpus(job.request().resources.gpus_per_socket); }

std::string tres_per_task(const Job& job) { return as_gpus(job.request().resources.gpus_per_task); }

std::string cpus_per_tres(const Job& job) {
    const auto cpus = job.request().resources.cpus_per_gpu;
    return cpus ? as_gpus(std::to_string(*cpus)) : "";
}

std::string memory_per_tres(const Job& job) {
    const auto memory = job.request().resources.memory_per_gpu;
    return memory ? as_gpus(std::to_string(memory->count())) : "";
}

TaskListLimit TaskListLimit::from_environment() {
    const char* const text = std::getenv("SLURM_BITSTR_LEN");
    const auto bytes = text ? parse_number<std::size_t>(text) : std::nullopt;
    return bytes ? TaskListLimit{*bytes} : TaskListLimit{};
}

std::string TaskListLimit::tasks(const ArrayPart& part) const {
    if (part.task) return std::to_string(*part.task);
    constexpr std::size_t default_bytes = 64;
    constexpr std::string_view dots = "...";
    const std::size_t bytes = bytes_.value_or(default_bytes);
    std::string text = part.range.to_string();
    // Slurm's limit counts the zero that ends a C string.
    if (bytes > dots.size() && text.size() + dots.size() > bytes)
        text.replace(bytes - dots.size() - 1, text.size(), dots);
    return part.throttle == 0 ? text : fmt::format("{}%{}", text, part.throttle);
}

std::string TaskListLimit::id(const Job& job) const {
    return job.is_range() ? fmt::format("{}_[{}]", job.array->array, tasks(*job.array)) : display_id(job);
}

std::uint32_t association_id(const AccountTree& tree, const Job& job) {
    std::uint32_t plain = 0;
    for (const Association& association : tree.associations) {
        if (association.user != job.owner().user || association.account != job.request().account) continue;
        if (association.partition == job.partitions()) return association.id;
        if (association.partition.empty()) plain = association.id;
    }
    return plain;
}

std::uint32_t qos_id(const AccountTree& tree, std::string_view name) {
    const auto found = std::ranges::find(tree.qos, name, &Qos::name);
    return found == tree.qos.end() ? 0 : found->id;
}

}  // namespace berth::cli
