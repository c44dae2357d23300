#include "syntax/hostlist.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <tuple>

#include <fmt/core.h>

#include "base/text.h"

namespace berth {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view separators = ", \t\r\n";
constexpr std::size_t longest_name = 255;
constexpr std::size_t longest_number = 18;

struct Range {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    std::size_t width = 0;  // That of the first number as written, zeros included.
};

/// Plain text, then the ranges of the brackets that follow it, if any do.
struct Segment {
    std::string_view text;
    std::vector<Range> ranges;
};

using Pattern = std::vector<Segment>;

std::string padded(std::uint64_t number, std::size_t width) { return fmt::format("{:0{}}", number, width); }

Result<std::vector<Range>> parse_ranges(std::string_view text) {
    if (text.empty()) return fail("a host list has empty brackets");
    std::vector<Range> ranges;
    for (const std::string_view item : split(text, ',')) {
        const std::string_view low = item.substr(0, item.find('-'));
        const std::string_view high = low.size() == item.size() ? low : item.substr(low.size() + 1);
        const auto first = parse_number<std::uint64_t>(low);
        const auto last = parse_number<std::uint64_t>(high);
        if (!first || !last || std::max(low.size(), high.size()) > longest_number) {
            return fail(fmt::format("\"{}\" in a host list's brackets is not N or N-M", item));
        }
        if (*last < *first) return fail(fmt::format("the range {} in a host list runs backwards", item));
        ranges.push_back({*first, *last, low.size()});
    }
    return ranges;
}

/// Takes one name with its brackets off the front of `text`.
Result<Pattern> take_pattern(std::string_view& text) {
    Pattern pattern;
    while (!text.empty() && !separators.contains(text[0])) {
        Segment& segment = pattern.emplace_back(text.substr(0, text.find_first_of(", \t\r\n[]")));
        text.remove_prefix(segment.text.size());
        if (text.empty() || separators.contains(text[0])) break;
        const std::size_t close = text.find(']');
        if (close == 0 || close == text.npos) return fail("a host list has a bracket without its partner");
        segment.ranges = BERTH_TRY(parse_ranges(text.substr(1, close - 1)));
        text.remove_prefix(close + 1);
    }
    return pattern;
}

/// How many names it stands for, or one above `max_hosts` if it is more than that.
std::uint64_t count_names(const Pattern& pattern) {
    constexpr std::uint64_t too_many = max_hosts + 1;
    std::uint64_t names = 1;
    for (const Segment& segment : pattern) {
        std::uint64_t choices = segment.ranges.empty() ? 1 : 0;
        for (const Range& range : segment.ranges) choices = std::min(choices + range.last - range.first + 1, too_many);
        names = std::min(names * choices, too_many);
    }
    return names;
}

std::size_t longest_length(const Pattern& pattern) {
    std::size_t length = 0;
    for (const Segment& segment : pattern) {
        std::size_t widest = 0;
        for (const Range& range : segment.ranges) widest = std::max(widest, padded(range.last, range.width).size());
        length += segment.text.size() + widest;
    }
    return length;
}

void expand(std::span<const Segment> segments, std::string name, std::vector<std::string>& names) {
    if (!segments.empty()) name += segments[0].text;
    if (segments.empty() || segments[0].ranges.empty()) {
        names.push_back(std::move(name));
        return;
    }
    for (const Range& range : segments[0].ranges) {
        for (std::uint64_t number = range.first; number <= range.last; ++number) {
            expand(segments.subspan(1), name + padded(number, range.width), names);
        }
    }
}

/// A name that ends in a number.
struct Numbered {
    std::string_view prefix;
    std::string_view number;
    std::uint64_t value = 0;
};

std::optional<Numbered> as_numbered(std::string_view name) {
    const std::size_t start = name.find_last_not_of(digits) + 1;
    const std::string_view number = name.substr(start);
    if (number.empty() || number.size() > longest_number) return std::nullopt;
    return Numbered{name.substr(0, start), number, *parse_number<std::uint64_t>(number)};
}

/// "000-003,007".
std::string fold_numbers(std::span<const Numbered> group) {
    std::string text;
    for (std::size_t first = 0, last = 0; first < group.size(); first = ++last) {
        const auto continues = [&](const Numbered& next) {
            const bool same_padding = next.number.size() == group[first].number.size() ||
                                      (next.number.size() > group[first].number.size() && next.number[0] != '0');
            return next.value == group[last].value + 1 && same_padding;
        };
        while (last + 1 < group.size() && continues(group[last + 1])) ++last;
        text.append(first == 0 ? "" : ",").append(group[first].number);
        if (last > first) text.append("-").append(group[last].number);
    }
    return text;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Takes the digits off the front of `text`, and returns what sorts them by value, then by width.
auto take_number(std::string_view& text) {
    const auto width = static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
    std::string_view number = text.substr(0, width);
    text.remove_prefix(width);
    while (number.starts_with('0')) number.remove_prefix(1);
    return std::tuple{number.size(), number, width};
}

}  // namespace

Result<std::vector<std::string>> expand_hostlist(std::string_view text) {
    std::vector<Pattern> patterns;
    std::uint64_t count = 0;
    for (std::size_t start = 0; (start = text.find_first_not_of(separators)) != text.npos;) {
        text.remove_prefix(start);
        patterns.push_back(BERTH_TRY(take_pattern(text)));
        count += count_names(patterns.back());
        if (count > max_hosts) return fail(fmt::format("a host list may name {} hosts at most", max_hosts));
        if (longest_length(patterns.back()) > longest_name) {
            return fail(fmt::format("a host's name may have {} characters at most", longest_name));
        }
    }
    std::vector<std::string> names;
    names.reserve(count);
    for (const Pattern& pattern : patterns) expand(pattern, {}, names);
    return names;
}

std::string fold_hostlist(std::span<const std::string> names) {
    std::string text;
    std::vector<Numbered> group;
    while (!names.empty()) {
        group.clear();
        for (const std::string& name : names) {
            const auto numbered = as_numbered(name);
            if (!numbered || (!group.empty() && numbered->prefix != group[0].prefix)) break;
            group.push_back(*numbered);
        }
        if (!text.empty()) text += ',';
        text += group.size() < 2 ? names[0] : fmt::format("{}[{}]", group[0].prefix, fold_numbers(group));
        names = names.subspan(std::max<std::size_t>(group.size(), 1));
    }
    return text;
}

bool host_less(std::string_view a, std::string_view b) {
    while (!a.empty() && !b.empty()) {
        if (is_digit(a[0]) && is_digit(b[0])) {
            if (const auto order = take_number(a) <=> take_number(b); order != 0) return order < 0;
        } else if (a[0] != b[0]) {
            return static_cast<unsigned char>(a[0]) < static_cast<unsigned char>(b[0]);
        } else {
            a.remove_prefix(1);
            b.remove_prefix(1);
        }
    }
    return !b.empty();
}

}  // namespace berth
