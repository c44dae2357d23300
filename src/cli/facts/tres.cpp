#include "cli/facts/tres.h"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "base/text.h"
#include "config/slurm_release.h"

namespace berth::cli {
namespace {

using Items = std::vector<std::pair<std::string, std::string>>;

Items tres_items(const Tres& tres, const SizeStyle& sizes, Billing billing) {
    Items items;
    const auto add = [&](std::string name, std::int64_t count) {
        if (count != 0) items.emplace_back(std::move(name), std::to_string(count));
    };
    add("cpu", tres.cpus);
    if (tres.memory.count() != 0) items.emplace_back("mem", sizes.format(tres.memory));
    add("node", tres.nodes);
    if (billing == Billing::Shown) add("billing", static_cast<std::int64_t>(tres.billing));
    for (const Gres& gres : tres.gres)
        add(to_lower(fmt::format("gres/{}{}{}", gres.name, gres.type.empty() ? "" : ":", gres.type)), gres.count);
    for (const Licence& licence : tres.licences) add(to_lower("license/" + licence.name), licence.count);
    return items;
}

std::string join_items(const Items& items) {
    std::string text;
    for (const auto& [name, amount] : items) text += fmt::format("{}{}={}", text.empty() ? "" : ",", name, amount);
    return text;
}

}  // namespace

std::string SizeStyle::format(std::int64_t count, SizeUnit measured_in) const {
    if (count == 0) return "0";
    auto amount = static_cast<double>(count);
    int power = std::to_underlying(measured_in);
    if (unit) {
        amount = std::ldexp(amount, 10 * (power - std::to_underlying(*unit)));
        power = std::to_underlying(*unit);
    } else if (convert) {
        // A half of the next unit still counts as exact.
        for (; amount >= 1024 && std::fmod(amount, 512) == 0 && std::cmp_less(power, std::to_underlying(SizeUnit::P));
             ++power)
            amount /= 1024;
    }
    const std::string_view suffix = power == 0 ? "" : std::string_view{"KMGTP"}.substr(power - 1, 1);
    return fmt::format("{:.{}f}{}", amount, amount == std::floor(amount) ? 0 : 2, suffix);
}

std::vector<std::string_view> slurm_tres(std::span<const std::string> tracked) {
    std::vector<std::string_view> names{built_in_tres.begin(), built_in_tres.end()};
    std::ranges::copy_if(tracked, std::back_inserter(names), [](std::string_view name) { return name.contains('/'); });
    return names;
}

std::string format_tres(const Tres& tres, Billing billing) { return join_items(tres_items(tres, {}, billing)); }

std::string format_tres_by_name(const Tres& tres, const SizeStyle& sizes, Billing billing) {
    Items items = tres_items(tres, sizes, billing);
    std::ranges::sort(items);
    return join_items(items);
}

}  // namespace berth::cli
