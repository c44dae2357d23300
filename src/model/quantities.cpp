#include "model/quantities.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/text.h"

namespace berth {

double amount_of(const Quantities& quantities, std::string_view name) {
    const auto found = std::ranges::find(quantities, name, &Quantity::name);
    return found == quantities.end() ? 0 : found->amount;
}

void add(Quantities& sum, std::string_view name, double amount) {
    const auto found = std::ranges::find(sum, name, &Quantity::name);
    (found == sum.end() ? sum.emplace_back(std::string{name}) : *found).amount += amount;
}

void add(Quantities& sum, const Quantities& more, double times) {
    for (const auto& [name, amount] : more) add(sum, name, amount * times);
}

Quantities quantities_of(const Tres& tres) {
    Quantities all;
    all.reserve(5 + tres.gres.size() + tres.licences.size());
    const auto put = [&](std::string name, auto amount) {
        if (amount != 0) all.emplace_back(std::move(name), static_cast<double>(amount));
    };
    put("cpu", tres.cpus);
    put("mem", tres.memory.count());
    put("node", tres.nodes);
    put("billing", tres.billing);
    for (const Gres& gres : tres.gres)
        put(to_lower(fmt::format("gres/{}{}{}", gres.name, gres.type.empty() ? "" : ":", gres.type)), gres.count);
    for (const Licence& licence : tres.licences) put(to_lower("license/" + licence.name), licence.count);
    return all;
}

void count_gres(Tres& sum, const Gres& gres, std::span<const std::string> tracked) {
    for (const std::string_view name : tracked) {
        const std::size_t colon = name.find(':');
        const bool is_typed = colon != std::string_view::npos;
        if (gres.count == 0 || name.substr(0, colon) != gres.name) continue;
        if (is_typed && !equals_ignoring_case(name.substr(colon + 1), gres.type)) continue;
        const std::string type = is_typed ? gres.type : "";
        const auto same = std::ranges::find_if(
            sum.gres, [&](const Gres& each) { return each.name == gres.name && each.type == type; });
        (same == sum.gres.end() ? sum.gres.emplace_back(gres.name, type, 0) : *same).count += gres.count;
    }
}

void count_node(Tres& sum, const Node& node, std::span<const std::string> tracked_gres) {
    sum.nodes += 1;
    sum.cpus += node.cpus;
    sum.memory += node.memory;
    for (const NodeGres& entry : node.gres) count_gres(sum, entry.gres, tracked_gres);
}

double Tariff::price(const Tres& tres) const {
    if (weights.empty()) return tres.cpus;
    double of_nodes = 0;
    double of_licences = 0;
    for (const auto& [name, amount] : quantities_of(tres)) {
        const double cost = name == tres_billing ? 0 : amount * amount_of(weights, name);
        if (name.starts_with("license/"))
            of_licences += cost;
        else
            of_nodes = takes_largest ? std::max(of_nodes, cost) : of_nodes + cost;
    }
    return of_nodes + of_licences;
}

Result<Quantities> parse_weights(std::string_view text) {
    constexpr double heaviest = 1e12;
    Quantities weights;
    for (const std::string& item : split_list(to_lower(text))) {
        const std::size_t equals = item.find('=');
        const std::string name{trim(std::string_view{item}.substr(0, equals))};
        std::string_view value = equals == std::string::npos ? "" : trim(std::string_view{item}.substr(equals + 1));
        if (name != "cpu" && name != "mem" && name != "node" && !name.starts_with("gres/") &&
            !name.starts_with("license/")) {
            return fail(fmt::format("\"{}\" is not CPU, Mem, Node, GRES/NAME or License/NAME", name));
        }
        const std::size_t suffix = value.empty() ? value.npos : std::string_view{"kmgtp"}.find(value.back());
        if (suffix != value.npos) value.remove_suffix(1);
        const std::optional<double> weight = parse_number<double>(value);
        if (!weight || !(std::abs(*weight) <= heaviest))
            return fail(fmt::format("\"{}\" is not a weight such as CPU=1.0 or Mem=0.25G", item));
        // Memory is counted in mebibytes, and all else in ones.
        const int power = suffix == value.npos ? 0 : static_cast<int>(suffix) + (name == "mem" ? -1 : 1);
        std::erase_if(weights, [&](const Quantity& each) { return each.name == name; });
        weights.emplace_back(name, std::ldexp(*weight, -10 * power));
    }
    return weights;
}

}  // namespace berth
