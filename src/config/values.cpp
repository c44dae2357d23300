#include "config/values.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/text.h"
#include "syntax/count.h"
#include "syntax/memory.h"

namespace berth::config {

Result<std::uint32_t> number(Text text, std::uint32_t least, std::uint32_t most) {
    // Slurm reads a final k as 1024.
    const auto value = parse_scaled(text, "k", most);
    if (value && std::cmp_greater_equal(*value, least) && std::cmp_less_equal(*value, most))
        return static_cast<std::uint32_t>(*value);
    return fail(fmt::format("\"{}\" is not a whole number from {} to {}", text, least, most));
}

Result<bool> boolean(Text text) {
    if (!find_word("yes|true|up|1", text).empty()) return true;
    if (!find_word("no|false|down|0", text).empty()) return false;
    return fail(fmt::format("\"{}\" is neither YES nor NO", text));
}

Result<Duration> seconds(Text text) { return Duration{BERTH_TRY(number(text, 0, 65533))}; }

Result<std::string> verbatim(Text text) { return std::string{text}; }

Result<std::string> require_absolute(Text text) {
    if (!text.starts_with('/')) return fail(fmt::format("\"{}\" is not an absolute path", text));
    return std::string{text};
}

bool is_unlimited(Text text) { return !find_word("UNLIMITED|INFINITE", text).empty(); }

Result<std::optional<Mebibytes>> memory_if_any(Text text) {
    if (is_unlimited(text)) return std::nullopt;
    const Mebibytes size = BERTH_TRY(parse_memory(text));
    return size == Mebibytes{} ? std::nullopt : std::optional{size};
}

Result<std::size_t> choice(Text text, Text choices) {
    const Text found = find_word(choices, text);
    if (!found.empty()) return std::count(choices.begin(), found.begin(), '|');
    std::string listed{choices};
    std::ranges::replace(listed, '|', ',');
    return fail(fmt::format("\"{}\" is not one of {}", text, join(split_list(listed), ", ")));
}

Result<bool> is_second_choice(Text text, Text choices) { return BERTH_TRY(choice(text, choices)) == 1; }

Result<std::vector<std::string>> allow_list(Text text) {
    return split_list(equals_ignoring_case(text, "ALL") ? "" : text);
}

Judgement worse(Judgement a, Judgement b) { return b.support > a.support ? std::move(b) : std::move(a); }

}  // namespace berth::config
