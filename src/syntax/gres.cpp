#include "syntax/gres.h"

#include <algorithm>
#include <map>
#include <optional>

#include <fmt/core.h>

#include "base/text.h"
#include "syntax/count.h"

namespace berth {
namespace {

/// Unset if `text` does not look like a count, as the type in "gpu:2080ti" does not.
std::optional<std::int64_t> read_count(std::string_view text) { return parse_scaled(text, "kmgt", max_gres_count); }

bool is_name(std::string_view text) {
    return !text.empty() && text[0] != '-' && text.find_first_of(" \t\n=()") == text.npos;
}

Result<Gres> parse_item(std::string_view text) {
    auto fields = split(text, ':');
    Gres gres;
    if (const auto count = fields.size() > 1 ? read_count(fields.back()) : std::nullopt) {
        if (*count > max_gres_count) return fail(fmt::format("the count in \"{}\" is above {}", text, max_gres_count));
        gres.count = *count;
        fields.pop_back();
    }
    if (fields.empty() || fields.size() > 2 || !std::ranges::all_of(fields, is_name)) {
        return fail(fmt::format("\"{}\" is not NAME[:TYPE][:COUNT]", text));
    }
    gres.name = fields[0];
    if (fields.size() == 2) gres.type = fields[1];
    return gres;
}

}  // namespace

Result<std::vector<Gres>> parse_gres(std::string_view text) {
    std::vector<Gres> list;
    if (equals_ignoring_case(text, "none")) return list;
    for (std::string_view item : split(text, ',')) {
        // As squeue and scontrol print it.
        if (item.starts_with("gres:") || item.starts_with("gres/")) item.remove_prefix(5);
        list.push_back(BERTH_TRY(parse_item(item)));
    }
    return list;
}

Result<std::vector<Gres>> parse_gpus(std::string_view text) {
    std::vector<Gres> list;
    for (const std::string_view item : split(text, ',')) {
        auto gpus = parse_item(fmt::format("gpu:{}", item));
        if (!gpus) return fail(fmt::format("\"{}\" is not [TYPE:]COUNT, with a count up to {}", item, max_gres_count));
        list.push_back(std::move(*gpus));
    }
    return list;
}

std::string format_gres(std::span<const Gres> list) {
    std::string text;
    for (const Gres& gres : list) {
        text += fmt::format("{}{}{}{}:{}", text.empty() ? "" : ",", gres.name, gres.type.empty() ? "" : ":", gres.type,
                            gres.count);
    }
    return text;
}

Result<std::vector<Licence>> parse_licences(std::string_view text) {
    std::string commas{text};
    std::ranges::replace(commas, ';', ',');
    std::vector<Licence> list;
    std::map<std::string, std::size_t> places;
    for (const std::string& item : split_list(commas)) {
        const std::size_t mark = item.find_first_of(":*");
        const std::string name = item.substr(0, mark);
        const auto count = mark == std::string::npos ? 1 : parse_number<std::uint32_t>(item.substr(mark + 1));
        if (!is_name(name) || !count) return fail(fmt::format("\"{}\" is not NAME[:COUNT]", item));
        const auto [place, is_new] = places.emplace(name, list.size());
        if (is_new) list.push_back({name, 0});
        list[place->second].count += *count;
    }
    return list;
}

}  // namespace berth
