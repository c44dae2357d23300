#include "sim/sacct_request.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "base/text.h"
#include "syntax/gres.h"
#include "syntax/memory.h"

namespace berth::sim {
namespace {

using enum Column;

/// A value of ReqTRES or AllocTRES. What it lacks is zero.
struct Amounts {
    std::uint32_t cpus = 0;
    std::uint32_t nodes = 0;
    Mebibytes memory;
    std::uint32_t gpus = 0;
    std::map<std::string_view, std::uint32_t> gpus_by_type;
    std::vector<std::string> licences;  // Each as "NAME:COUNT".
};

/// Slurm writes 2048 as "2K".
std::optional<std::uint32_t> parse_count(std::string_view text) {
    if (!text.ends_with('K')) return parse_number<std::uint32_t>(text);
    const auto kibi = parse_number<double>(text.substr(0, text.size() - 1));
    if (!(kibi >= 0.0 && kibi <= max_count / 1024)) return std::nullopt;
    return static_cast<std::uint32_t>(*kibi * 1024);
}

template <class Parsed, class Value>
bool take(const Parsed& parsed, Value& value) {
    if (parsed) value = *parsed;
    return parsed.has_value();
}

/// Returns whether the value is sound.
bool add_amount(std::string_view name, std::string_view value, Amounts& amounts) {
    constexpr std::string_view typed_gpu = "gres/gpu:";
    constexpr std::string_view licence = "license/";
    if (name == "cpu") return take(parse_count(value), amounts.cpus);
    if (name == "node") return take(parse_count(value), amounts.nodes);
    if (name == "mem") return take(parse_memory(value), amounts.memory);
    if (name == "gres/gpu") return take(parse_count(value), amounts.gpus);
    if (name.starts_with(typed_gpu))
        return take(parse_count(value), amounts.gpus_by_type[name.substr(typed_gpu.size())]);
    if (name.starts_with(licence)) amounts.licences.push_back(fmt::format("{}:{}", name.substr(licence.size()), value));
    return true;
}

/// As --gpus takes them, which is with one type at most.
std::string gpus_of(const Amounts& amounts, bool keeps_type) {
    std::uint64_t typed = 0;
    for (const auto& [type, count] : amounts.gpus_by_type) typed += count;
    const std::uint64_t all = std::max<std::uint64_t>(amounts.gpus, typed);
    if (all == 0) return "";
    if (!keeps_type || amounts.gpus_by_type.size() != 1 || typed < all) return std::to_string(all);
    return fmt::format("{}:{}", amounts.gpus_by_type.begin()->first, all);
}

Result<Amounts> read_amounts(const SacctRow& row, Column column) {
    Amounts amounts;
    for (const std::string_view item : split(row[column], ',')) {
        const std::size_t equals = item.find('=');
        if (equals == std::string_view::npos || !add_amount(item.substr(0, equals), item.substr(equals + 1), amounts))
            return row.blame(column, "a list such as cpu=4,mem=16G,node=1");
    }
    return amounts;
}

/// A count that is zero takes the value of the first column that is not.
Result<> fall_back(std::uint32_t& count, const SacctRow& row, std::initializer_list<Column> columns) {
    for (const Column column : columns) {
        const auto value = row[column].empty() ? 0 : parse_count(row[column]);
        if (!value) return row.blame(column, "a count");
        if (count == 0) count = *value;
    }
    return {};
}

void share_out(Mebibytes memory, ResourceRequest& resources) {
    const std::uint32_t parts = resources.min_nodes.value_or(resources.tasks.value_or(1));
    if (memory == Mebibytes{0} || parts == 0) return;
    (resources.min_nodes ? resources.memory_per_node : resources.memory_per_cpu) =
        Mebibytes{std::max<std::int64_t>(1, memory.count() / parts)};
}

/// Before Slurm 21.08 it ends in 'c' or 'n', for each CPU or node. Since then it is the whole job's, and "0?" is none.
Result<> read_asked_memory(const SacctRow& row, ResourceRequest& resources) {
    std::string_view text = row[ReqMem];
    if (text.empty()) return {};
    const char per = text.back();
    if (per == 'c' || per == 'n' || per == '?') text.remove_suffix(1);
    const Result<Mebibytes> size = parse_memory(text);
    if (!size) return row.blame(ReqMem, "a size");
    if (*size == Mebibytes{0}) return {};
    if (per == 'c')
        resources.memory_per_cpu = *size;
    else if (per == 'n')
        resources.memory_per_node = *size;
    else
        share_out(*size, resources);
    return {};
}

}  // namespace

Result<JobRequest> read_request(const SacctRow& row) {
    const Amounts asked = BERTH_TRY(read_amounts(row, ReqTres));
    Amounts held = BERTH_TRY(read_amounts(row, AllocTres));
    BERTH_TRY(fall_back(held.cpus, row, {AllocCpus, Ncpus, ReqCpus}));
    BERTH_TRY(fall_back(held.nodes, row, {AllocNodes, Nnodes}));
    std::uint32_t least_nodes = asked.nodes;
    BERTH_TRY(fall_back(least_nodes, row, {ReqNodes}));

    JobRequest request{.partitions = std::string{row[Partition]}, .qos = to_lower(row[Qos])};
    ResourceRequest& resources = request.resources;
    resources.tasks = held.cpus > 0 ? held.cpus : asked.cpus;
    // A job that names no count of nodes is listed as asking for one.
    if (held.nodes > 0 || least_nodes > 1)
        resources.min_nodes = resources.max_nodes = std::max(held.nodes, least_nodes);

    if (const Mebibytes memory = held.memory > Mebibytes{0} ? held.memory : asked.memory; memory > Mebibytes{0})
        share_out(memory, resources);
    else
        BERTH_TRY(read_asked_memory(row, resources));

    const bool is_asking_known = !row[ReqTres].empty();
    resources.gpus = gpus_of(is_asking_known ? asked : held, is_asking_known);
    if (resources.gpus.empty() && parse_gres(row[ReqGres])) resources.gres = row[ReqGres];
    resources.licences = join(is_asking_known ? asked.licences : held.licences, ",");

    // A bar that leads nowhere shows that the line was cut in the wrong places.
    const std::string_view constraint = row[Constraints];
    if (constraint.starts_with('|') || constraint.ends_with('|') || constraint.contains("||"))
        return row.blame(Constraints, "a constraint");
    resources.constraint = constraint;
    return request;
}

}  // namespace berth::sim
