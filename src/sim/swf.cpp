#include "sim/swf.h"

#include <array>
#include <cmath>
#include <utility>

#include "sim/lines.h"
#include "sim/trace_builder.h"

namespace berth::sim {
namespace {

/// The first of a line's 18. The rest are of no use here, and the group may be left out with them.
enum Field : std::uint8_t {
    Number,
    Submit,
    Wait,
    RunTime,
    Allocated,
    CpuTime,
    Memory,
    Requested,
    Limit,
    RequestedMemory,
    Status,
    UserId,
    GroupId,
};
using Fields = std::array<std::int64_t, GroupId + 1>;

constexpr std::string_view format_hint =
    "a job's line in Standard Workload Format has 18 numbers, with -1 for those that are unknown";

/// A fraction is cut off.
std::optional<std::int64_t> parse_field(std::string_view word) {
    constexpr std::int64_t largest = 1'000'000'000'000'000'000;
    if (word.starts_with('+')) word.remove_prefix(1);
    if (const auto whole = parse_number<std::int64_t>(word)) return std::clamp(*whole, -largest, largest);
    const auto real = parse_number<double>(word);
    if (!real || !std::isfinite(*real)) return std::nullopt;
    return static_cast<std::int64_t>(std::clamp(*real, -static_cast<double>(largest), static_cast<double>(largest)));
}

std::string_view take_word(std::string_view& text) {
    const auto is_space = [](char letter) { return letter == ' ' || letter == '\t'; };
    const auto* const first = std::ranges::find_if_not(text, is_space);
    const auto* const last = std::find_if(first, text.end(), is_space);
    text = {last, text.end()};
    return {first, last};
}

Result<Fields> parse_fields(std::string_view line) {
    Fields fields{};
    fields[GroupId] = -1;
    for (std::size_t field = 0; field < fields.size(); ++field) {
        const std::string_view word = take_word(line);
        if (word.empty() && field == GroupId) break;
        if (word.empty())
            return fail(fmt::format("it has only {}", counted(static_cast<std::int64_t>(field), "field")),
                        std::string{format_hint});
        const auto value = parse_field(word);
        if (!value) {
            return fail(fmt::format("field {} is {}, which is not a number", field + 1, quoted(word)),
                        std::string{format_hint});
        }
        fields[field] = *value;
    }
    // Some traces add a few fields of their own.
    constexpr std::size_t fields_of_two_jobs = 35;
    std::size_t count = fields.size();
    while (!take_word(line).empty()) ++count;
    if (count >= fields_of_two_jobs)
        return fail(fmt::format("it has {} fields, as if two lines were joined", count), std::string{format_hint});
    return fields;
}

/// What the comments say of the machine. The first mention of each counts.
struct Header {
    std::optional<std::uint32_t> processors;
    std::optional<std::uint32_t> nodes;

    void read(std::string_view comment) {
        const std::size_t colon = comment.find(':');
        if (colon == std::string_view::npos) return;
        const std::string_view key = trim(comment.substr(0, colon));
        comment.remove_prefix(colon + 1);
        const std::int64_t count = parse_field(take_word(comment)).value_or(0);
        if (count <= 0 || std::cmp_greater(count, max_count)) return;
        if (!processors && equals_ignoring_case(key, "MaxProcs")) processors = count;
        if (!nodes && equals_ignoring_case(key, "MaxNodes")) nodes = count;
    }
};

std::string name_of(std::string_view kind, std::int64_t id) {
    return id < 0 ? "" : std::string{kind} + std::to_string(id);
}

}  // namespace

Result<Trace> parse_swf(std::string_view text, const std::string& name) {
    TraceBuilder builder{name};
    Header header;
    Lines lines{text, name};
    while (const auto next = lines.next()) {
        const std::string_view line = trim(*next);
        if (line.starts_with(';')) {
            header.read(line.substr(1));
            continue;
        }
        const Result<Fields> parsed = parse_fields(line);
        if (!parsed) return lines.blame(parsed.error());
        const Fields& fields = *parsed;
        builder.add({.number = fields[Number],
                     .submitted = Time{Duration{fields[Submit]}},
                     .run = Duration{fields[RunTime]},
                     .limit = Duration{fields[fields[Limit] > 0 ? Limit : RunTime]},
                     .recorded_wait = Duration{fields[Wait]},
                     .processors = fields[fields[Requested] > 0 ? Requested : Allocated],
                     .user = name_of("user", fields[UserId]),
                     .account = name_of("group", fields[GroupId])});
    }
    return std::move(builder).finish(header.processors ? header.processors : header.nodes);
}

}  // namespace berth::sim
