#include "config/devices.h"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/core.h>

#include "base/text.h"
#include "config/values.h"
#include "syntax/hostlist.h"

namespace berth::config {
namespace {

constexpr std::int64_t max_devices = 1024;

struct Draft {
    std::vector<std::string> nodes;  // Empty means all.
    std::string name;
    std::string type;
    std::optional<std::int64_t> count;
    std::vector<std::string> files;  // As in NodeGres.

    std::int64_t devices() const { return std::ssize(files); }
    /// Such a resource is a share of its file's GPU, not a device of its own.
    bool is_share() const { return name == "mps" || name == "shard"; }
};

Result<std::vector<std::string>> expand_files(Text text) {
    std::vector<std::string> files = BERTH_TRY(expand_hostlist(text));
    if (std::ssize(files) > max_devices) return fail(fmt::format("a line may name {} files at most", max_devices));
    for (const std::string& file : files) BERTH_TRY(require_absolute(file));
    return files;
}

Outcome read_files_of_one_device(Text text, Draft& draft) {
    draft.files = {join(BERTH_TRY(expand_files(text)), ",")};
    return {};
}

Outcome read_detection(Text text, Draft& /*draft*/) {
    if (!find_word("nvml|nvidia", text).empty()) return {};
    if (BERTH_TRY(choice(text, "off|rsmi|oneapi|nrt")) == 0)
        return Judgement{Support::NotNeeded, "NVML supplies only the GPUs that have no File"};
    return Judgement{Support::Unsupported, "only NVIDIA's GPUs are detected; give the others a File"};
}

Outcome read_count(Text text, Draft& draft) {
    const auto parsed = parse_gres(fmt::format("name:type:{}", text));
    if (!parsed || parsed->size() != 1)
        return fail(fmt::format("\"{}\" is not a count up to {}", text, max_gres_count));
    draft.count = parsed->front().count;
    if (draft.devices() > 0 && draft.count != draft.devices() && !draft.is_share()) {
        return fail(fmt::format("it is {}, but the line names {}", *draft.count, counted(draft.devices(), "device")));
    }
    return {};
}

constexpr auto keys = std::to_array<Key<Draft>>({
    {"NodeName", [](Text v, Draft& d) { return set(d.nodes, expand_hostlist(v)); }},
    {"Name", [](Text v, Draft& d) { return set(d.name, verbatim(v)); }},
    {"Type", [](Text v, Draft& d) { return set(d.type, verbatim(v)); }},
    {"File|Files", [](Text v, Draft& d) { return set(d.files, expand_files(v)); }},
    {"MultipleFiles", read_files_of_one_device},
    {"Count", read_count},
    {"AutoDetect", read_detection},
    unsupported("Cores|CPUs", "cores are chosen without regard to devices"),
    unsupported("Links|Link", "devices are chosen without regard to their links"),
    unsupported("Flags", "a resource's flags have no effect", "CountOnly"),
});

/// How many units gres.conf lists for one of a node's resources, and where first.
struct Listed {
    std::int64_t count = 0;
    Text place;
};

using Tally = std::map<std::pair<NodeIndex, std::size_t>, Listed>;

/// One file often serves several clusters, so it may name nodes that this one lacks.
std::vector<NodeIndex> nodes_of(const Draft& draft, const Site& site) {
    std::vector<NodeIndex> nodes;
    for (std::uint32_t i = 0; draft.nodes.empty() && i < site.nodes.size(); ++i) nodes.push_back(NodeIndex{i});
    for (const std::string& name : draft.nodes) {
        if (const auto node = site.find_node(name)) nodes.push_back(*node);
    }
    return nodes;
}

void apply(const Draft& draft, Text place, Site& site, Tally& tally) {
    for (const NodeIndex index : nodes_of(draft, site)) {
        std::vector<NodeGres>& all = site.nodes[std::to_underlying(index)].gres;
        auto file = draft.files.begin();
        for (std::size_t i = 0; i < all.size(); ++i) {
            const Gres& gres = all[i].gres;
            if (gres.name != draft.name ||
                (!gres.type.empty() && !draft.type.empty() && !equals_ignoring_case(gres.type, draft.type)))
                continue;
            if (draft.devices() > 0 && !draft.is_share() && gres.count <= max_devices) {
                all[i].numbered = true;
                while (file != draft.files.end() && std::ssize(all[i].files) < gres.count)
                    all[i].files.push_back(*file++);
            }
            if (!draft.count && draft.devices() == 0) continue;  // Left to AutoDetect.
            tally.try_emplace({index, i}, 0, place).first->second.count += draft.count.value_or(draft.devices());
        }
    }
}

void remark_on_shortfalls(const Tally& tally, const Site& site, Report& report) {
    std::map<std::string, std::vector<std::string>> nodes_by_remark;
    for (const auto& [resource, listed] : tally) {
        const Node& node = site[resource.first];
        const Gres& gres = node.gres[resource.second].gres;
        if (listed.count >= gres.count) continue;
        nodes_by_remark[fmt::format("{}: only {} listed of the {} that slurm.conf gives", listed.place, listed.count,
                                    format_gres({&gres, 1}))]
            .push_back(node.name);
    }
    for (const auto& [remark, nodes] : nodes_by_remark)
        report.remarks.push_back(fmt::format("{} {}", remark, fold_hostlist(nodes)));
}

}  // namespace

Result<> read_devices(std::span<const Line> lines, Site& site, Report& report) {
    Tally tally;
    for (const Line& line : lines) {
        Draft draft;
        BERTH_TRY(read_pairs(line, keys, "gres.conf", draft, report));
        if (draft.name.empty() && (draft.count || draft.devices() > 0 || !draft.type.empty()))
            return fail_at(line[0], {"the line has no Name"});
        if (draft.name.empty()) continue;
        if (std::ranges::count(site.gres_types, draft.name) == 0) {
            report.remarks.push_back(
                fmt::format("{}: {} is not among the GresTypes, so the line is ignored", line[0].place, draft.name));
        }
        apply(draft, line[0].place, site, tally);
    }
    remark_on_shortfalls(tally, site, report);
    return {};
}

}  // namespace berth::config
