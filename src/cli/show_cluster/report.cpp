#include "cli/show_cluster/report.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/format.h>

#include "base/columns.h"
#include "base/text.h"
#include "cli/keywords.h"

namespace berth::cli::show_cluster {
namespace {

enum class Status : std::uint8_t { Idle, Running, Busy, Offline, Reserved };
constexpr auto status_names = std::to_array<const char*>({"Idle", "Running", "Busy", "Offline", "Reserved"});

struct Supply {
    std::int64_t free = 0;
    std::int64_t total = 0;

    void add(Supply more, bool is_open = true) {
        free += is_open ? more.free : 0;
        total += more.total;
    }
    std::string text() const { return total == 0 ? "N/A" : fmt::format("{}/{}", free, total); }
};

struct Row {
    std::string name;
    Status status{};
    Supply cpus;
    Supply memory;
    Supply gpus;
    std::map<std::string, Supply> models;
    std::vector<std::string> partitions;
    bool is_chosen = false;

    /// Whether anyone's job could have what is free.
    bool is_open() const { return status == Status::Idle || status == Status::Running; }
};

Status status_of(const NodeStatus& status, const Row& row) {
    if (is_offline(status)) return Status::Offline;
    if (status.reserved) return Status::Reserved;
    if (status.allocated_cpus == 0) return Status::Idle;
    return row.cpus.free > 0 && row.memory.free > 0 ? Status::Running : Status::Busy;
}

/// A node may have shrunk under its jobs.
Supply supply(std::int64_t total, std::int64_t used) { return {std::max<std::int64_t>(0, total - used), total}; }

Row row_of(const NodeStatus& status) {
    const Node& node = status.node;
    Row row{.name = node.name,
            .cpus = supply(node.cpus, status.allocated_cpus),
            .memory = supply((node.memory - node.system_memory).count(), status.allocated_memory.count())};
    for (std::size_t kind = 0; kind < node.gres.size(); ++kind) {
        const Gres& gres = node.gres[kind].gres;
        if (gres.name != "gpu" || gres.count == 0) continue;
        const Supply units =
            supply(gres.count, kind < status.allocated_gres.size() ? status.allocated_gres[kind].gres.count : 0);
        row.models[gres.type.empty() ? "GPU" : gres.type].add(units);
        row.gpus.add(units);
    }
    row.status = status_of(status, row);
    return row;
}

std::string node_table(std::span<const Row> rows) {
    std::vector<Cells> table{{"NODE", "TYPE", "PARTITION", "CPU", "Mem (MB)", "GPU", "STATUS"},
                             {"", "", "", "(Free)", "(Free)", "(Free)"},
                             {}};
    for (const Row& row : rows) {
        if (!row.is_chosen) continue;
        const bool is_withheld = row.status == Status::Offline || row.status == Status::Reserved;
        const auto free = [&](Supply some) -> std::string {
            if (some.total == 0) return "N/A";
            return is_withheld ? fmt::format("({})", some.free) : std::to_string(some.free);
        };
        std::vector<std::string> models;
        models.reserve(row.models.size());
        for (const auto& [model, units] : row.models) models.push_back(model);
        table.push_back({row.name, models.empty() ? "CPU" : join(models, "/"), join(row.partitions, "/"),
                         free(row.cpus), free(row.memory), free(row.gpus),
                         status_names.at(std::to_underlying(row.status))});
    }
    return format_columns("<<<>>><", table);
}

std::string partition_table(std::span<const Partition* const> partitions, std::span<const Row> rows) {
    std::vector<Cells> table{{"PARTITION"}, Cells(1 + status_names.size()), {}};
    table[0].insert(table[0].end(), status_names.begin(), status_names.end());
    table[0].insert(table[0].end(), {"CPU", "Mem (MB)", "GPU"});
    table[1].insert(table[1].end(), 3, "(Free/All)");
    for (const Partition* const partition : partitions) {
        std::array<int, status_names.size()> nodes{};
        Row sum;
        for (const NodeIndex index : partition->nodes) {
            const Row& row = rows[std::to_underlying(index)];
            if (!row.is_chosen) continue;
            ++nodes.at(std::to_underlying(row.status));
            for (const auto part : {&Row::cpus, &Row::memory, &Row::gpus}) (sum.*part).add(row.*part, row.is_open());
        }
        if (sum.cpus.total == 0) continue;
        Cells& cells = table.emplace_back(1, partition->name);
        for (const int count : nodes) cells.push_back(std::to_string(count));
        cells.insert(cells.end(), {sum.cpus.text(), sum.memory.text(), sum.gpus.text()});
    }
    return format_columns("<>>>>>>>>", table);
}

std::string gpu_table(std::span<const Row> rows) {
    struct Total {
        int nodes = 0;
        Supply units;
        std::set<std::string> partitions;
    };
    std::map<std::string, Total> totals;
    for (const Row& row : rows) {
        if (!row.is_chosen) continue;
        for (const auto& [model, units] : row.models) {
            Total& total = totals[model];
            ++total.nodes;
            total.units.add(units, row.is_open());
            total.partitions.insert(row.partitions.begin(), row.partitions.end());
        }
    }
    if (totals.empty()) return {};
    std::vector<Cells> table{{"GPU MODEL", "NODES", "GPU", "PARTITION"}, {"", "", "(Free/All)"}, {}};
    for (const auto& [model, total] : totals) {
        table.push_back(
            {model, std::to_string(total.nodes), total.units.text(), fmt::to_string(fmt::join(total.partitions, "/"))});
    }
    return '\n' + format_columns("<>><", table);
}

Result<> check_names(const Query& query, const ClusterStatus& cluster) {
    std::vector<std::string> known;
    for (const Partition& partition : cluster.partitions) {
        if (!cluster.hides(partition)) known.push_back(partition.name);
    }
    for (const std::string& name : query.partitions) {
        if (std::ranges::count(known, name) > 0) continue;
        const std::string guess = suggest(name, known);
        return fail(fmt::format("there is no partition \"{}\" that you may see", name),
                    guess.empty() ? "the partitions are " + join(known, ", ") : guess);
    }
    return {};
}

}  // namespace

Result<std::string> render(const Query& query, const ClusterStatus& cluster) {
    BERTH_TRY(check_names(query, cluster));
    std::vector<Row> rows;
    rows.reserve(cluster.nodes.size());
    for (const NodeStatus& status : cluster.nodes) rows.push_back(row_of(status));

    std::vector<const Partition*> chosen;
    for (const Partition& partition : cluster.partitions) {
        if (cluster.hides(partition)) continue;
        const bool is_chosen = query.partitions.empty() || std::ranges::count(query.partitions, partition.name) > 0;
        if (is_chosen) chosen.push_back(&partition);
        for (const NodeIndex index : partition.nodes) {
            Row& row = rows.at(std::to_underlying(index));
            row.partitions.push_back(partition.name);
            if (is_chosen && !cluster[index].node.only_transfers) row.is_chosen = true;
        }
    }
    if (!query.partitions.empty() && std::ranges::none_of(rows, &Row::is_chosen)) {
        const std::string names = join(query.partitions, ",");
        return fail(names + " has no compute nodes", fmt::format("`sinfo -p {}` shows what it has", names));
    }
    return (query.only_totals ? "" : node_table(rows) + '\n') + partition_table(chosen, rows) + gpu_table(rows);
}

}  // namespace berth::cli::show_cluster
