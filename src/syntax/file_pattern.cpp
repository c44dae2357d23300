#include "syntax/file_pattern.h"

#include <algorithm>

#include "base/text.h"

namespace berth {
namespace {

/// What Slurm puts for %a outside an array.
constexpr std::uint32_t no_task = 0xfffffffe;
constexpr std::size_t widest_number = 10;

std::optional<std::string> value_of(char letter, std::size_t width, const PatternValues& values) {
    const auto padded = [width](std::uint32_t number) {
        const std::string digits = std::to_string(number);
        return std::string(width - std::min(width, digits.size()), '0') + digits;
    };
    switch (letter) {
        case 'A': return padded(std::to_underlying(values.array));
        case 'a': return padded(values.task.value_or(no_task));
        case 'J':
            return padded(std::to_underlying(values.job)) +
                   (values.step ? '.' + std::to_string(std::to_underlying(*values.step)) : "");
        case 'j': return padded(std::to_underlying(values.job));
        case 'n': return padded(values.node_place);
        case 't': return padded(values.rank);
        case 'N': return std::optional<std::string>{values.node};
        case 's': return values.step ? padded(std::to_underlying(*values.step)) : "batch";
        case 'u': return std::string{values.user};
        case 'x': return std::string{values.job_name};
        case '%': return "%";
        default: return std::nullopt;
    }
}

}  // namespace

std::string expand_file_pattern(std::string_view pattern, const PatternValues& values) {
    // A backslash anywhere turns every replacement off.
    if (pattern.contains('\\')) return without_escapes(pattern);
    std::string name;
    for (std::size_t percent = pattern.find('%'); percent != pattern.npos; percent = pattern.find('%')) {
        const std::size_t letter = pattern.find_first_not_of("0123456789", percent + 1);
        if (letter == pattern.npos) break;
        const std::string_view digits = pattern.substr(percent + 1, letter - percent - 1);
        const std::size_t width = std::min(parse_number<std::size_t>(digits).value_or(0), widest_number);
        if (const auto value = value_of(pattern[letter], width, values)) {
            name.append(pattern.substr(0, percent)).append(*value);
        } else {
            name += pattern.substr(0, letter + 1);
        }
        pattern.remove_prefix(letter + 1);
    }
    return name.append(pattern);
}

bool varies_by_task(std::string_view pattern) {
    return expand_file_pattern(pattern, {.node = "a"}) !=
           expand_file_pattern(pattern, {.node = "b", .node_place = 1, .rank = 1});
}

}  // namespace berth
