#include "cli/sinfo/report.h"

#include <algorithm>
#include <unordered_map>

#include <fmt/core.h>

#include "cli/facts/cluster.h"
#include "cli/facts/reservation.h"
#include "cli/sinfo/fields.h"
#include "cli/table/order.h"
#include "syntax/hostlist.h"

namespace berth::cli::sinfo {
namespace {

bool is_chosen(const Options& options, const ClusterStatus& cluster, const Partition& partition) {
    if (options.partitions.empty()) return options.hidden || !cluster.hides(partition);
    return std::ranges::find(options.partitions, partition.name) != options.partitions.end();
}

bool is_chosen(const Options& options, const NodeStatus& status) {
    if (options.nodes && !std::ranges::binary_search(*options.nodes, status.node.name)) return false;
    if (status.report ? options.dead : options.responding) return false;
    return options.reasons && options.states.empty() ? is_closed(status) : options.states.passes(status);
}

/// What nodes must have in common to share a line: their values in the columns that split.
std::string line_key(const Options& options, const Layout<Field>& layout, const Line& one_node) {
    std::string key;
    for (const auto& [field, slot] : layout.columns()) {
        if (field->splits == Splits::Never || (field->splits == Splits::WhenExact && !options.exact)) continue;
        Notation{}.append(key, field->value(one_node));
        key += '\n';
    }
    return key;
}

std::vector<Line> group_nodes(const Options& options, const Layout<Field>& layout, const ClusterStatus& cluster,
                              UserCache& users) {
    const bool names_partitions = std::ranges::any_of(layout.columns(), [](const auto& column) {
        return column.field->name.letter == 'P' || column.field->name.letter == 'R';
    });
    std::vector<Line> lines;
    std::unordered_map<std::string, std::size_t> places;
    for (const Partition& partition : cluster.partitions) {
        if (!is_chosen(options, cluster, partition)) continue;
        const std::size_t lines_before = lines.size();
        for (const NodeIndex index : partition.nodes) {
            if (!is_chosen(options, cluster[index])) continue;
            Line line{&cluster, &partition, {&cluster[index]}, &users};
            std::size_t place = lines.size();
            if (!options.each_node) place = places.try_emplace(line_key(options, layout, line), place).first->second;
            place == lines.size() ? lines.push_back(std::move(line)) : lines[place].nodes.push_back(&cluster[index]);
        }
        if (names_partitions && !options.each_node && lines.size() == lines_before)
            lines.push_back({&cluster, &partition});
    }
    // The cluster's nodes are in order, and one that is in two partitions counts once.
    for (Line& line : lines) {
        std::ranges::sort(line.nodes);
        line.nodes.erase(std::ranges::unique(line.nodes).begin(), line.nodes.end());
    }
    return lines;
}

Value place_of_partition(const Line& line) { return line.partition - line.cluster->partitions.data(); }

Result<std::vector<std::uint32_t>> sorted(const Options& options, std::span<const Line> lines) {
    RowOrder order{lines.size()};
    for (const SortKey& key : parse_sort_keys(options.chosen_sort())) {
        const Field* const field = BERTH_TRY(find_sort_field<Field>("sinfo", fields(), key.letter, "P,-m"));
        auto value = field->sort_value ? field->sort_value : field->value;
        if (key.as_configured && field->name.header == "PARTITION") value = place_of_partition;
        const bool is_hosts = std::string_view{"Nno"}.contains(key.letter);
        order.then_by([&](std::size_t i) { return value(lines[i]); }, key.descending, is_hosts ? host_less : nullptr);
    }
    return order.sorted();
}

void widen_to_fit(Layout<Field>& layout, std::span<const Line> lines) {
    for (auto& [field, slot] : layout.columns()) {
        if (slot.width == 0 || (field->name.letter != 'P' && field->name.letter != 'N')) continue;
        for (const Line& line : lines) slot.width = std::max(slot.width, field->value(line).text().size());
    }
}

std::string list_reservations(const Options& options, const ClusterStatus& cluster, Notation notation) {
    if (cluster.reservations.empty()) return "No reservations in the system\n";
    constexpr std::string_view first_header = "RESV_NAME";
    std::size_t width = first_header.size();
    for (const ReservationStatus& status : cluster.reservations)
        width = std::max(width, status.reservation.name.size());
    notation.pads_lengths = true;
    std::string out;
    const auto add_line = [&](const auto&... cells) {
        out += fmt::format("{1:<{0}}  {2:>8}  {3:>19}  {4:>19}  {5:>11}  {6}\n", width, notation.text(cells)...);
    };
    if (!options.no_header) add_line(first_header, "STATE", "START_TIME", "END_TIME", "DURATION", "NODELIST");
    for (const ReservationStatus& status : cluster.reservations) {
        const Reservation& each = status.reservation;
        add_line(each.name, state_of(each, notation.now), each.start, each.start + each.duration, each.duration,
                 value_or(each.nodes, "(null)"));
    }
    return out;
}

}  // namespace

std::vector<std::string> format_complaints(const Options& options) {
    const Layout<Field> layout{options.chosen_format(), fields()};
    std::vector<std::string> lines;
    for (const std::string& key : layout.unknown()) {
        lines.push_back(fmt::format("{} format specification: {}",
                                    options.named_format ? "sinfo: error: Invalid job" : "Invalid node", key));
    }
    return lines;
}

Result<std::string> render(const Options& options, const ClusterStatus& cluster, const Notation& notation) {
    std::string out;
    if (!options.no_header) {
        if (options.long_form || options.interval) out += banner_date(notation.now) + "\n";
        if (options.clusters) out += fmt::format("CLUSTER: {}\n", cluster.name);
    }
    if (options.reservations) return out + list_reservations(options, cluster, notation);

    Layout<Field> layout{options.chosen_format(), fields()};
    UserCache users;
    const std::vector<Line> lines = group_nodes(options, layout, cluster, users);
    if (!options.has_own_format()) widen_to_fit(layout, lines);
    if (!options.no_header) layout.append_header(out);
    const std::vector<std::uint32_t> places = BERTH_TRY(sorted(options, lines));
    Layout<Field>::Writer writer{layout, notation};
    for (const std::uint32_t place : places) writer.append_row(out, lines[place]);
    return out;
}

}  // namespace berth::cli::sinfo
