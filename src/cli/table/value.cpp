#include "cli/table/value.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <ctime>

#include <fmt/core.h>

#include "base/text.h"
#include "syntax/date.h"
#include "syntax/duration.h"

namespace berth::cli {
namespace {

std::string format_time(const char* pattern, Time time) {
    const std::tm fields = local_fields(time);
    std::array<char, 256> text{};
    return {text.data(), std::strftime(text.data(), text.size(), pattern, &fields)};
}

std::chrono::sys_days local_day(Time time) {
    return std::chrono::floor<std::chrono::days>(time + Duration{local_fields(time).tm_gmtoff});
}

/// The further from today, the less exact.
const char* relative_pattern(Time time, Time now) {
    const auto days = (local_day(time) - local_day(now)).count();
    if (days == -1) return "Ystday %H:%M";
    if (days == 0) return "%H:%M:%S";
    if (days == 1) return "Tomorr %H:%M";
    if (days > 1 && days < 7) return "%a %H:%M";
    return local_fields(time).tm_year == local_fields(now).tm_year ? "%-d %b %H:%M" : "%-d %b %Y";
}

void append_text(std::string& out, std::string_view text) {
    if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) {
        out += text;
    } else {
        out += printable(text);
    }
}

void append_number(std::string& out, std::int64_t number) {
    std::array<char, 20> digits{};
    out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr - digits.data());
}

}  // namespace

Result<> Notation::set_time_format(std::string_view format) {
    if (format.empty() || format == "standard") return {};
    if (format != "relative" && !format.contains('%')) {
        return fail(fmt::format("invalid SLURM_TIME_FORMAT = '{}'", format));
    }
    time_format = format;
    return {};
}

void Notation::append(std::string& out, const Value& value) const {
    const Duration seconds{value.number()};
    switch (value.kind()) {
        case Value::Kind::Text:
        case Value::Kind::OwnText: append_text(out, value.text()); break;
        case Value::Kind::Number: append_number(out, value.number()); break;
        case Value::Kind::Length:
            out += pads_lengths ? format_duration_padded(seconds) : format_duration(seconds);
            break;
        case Value::Kind::Moment: {
            const Time time{seconds};
            const char* pattern = time_format == "relative" ? relative_pattern(time, now) : time_format.c_str();
            out += time_format.empty() ? format_date(time) : format_time(pattern, time);
        }
    }
}

std::string Notation::text(const Value& value) const {
    std::string out;
    append(out, value);
    return out;
}

std::string banner_date(Time now) { return format_time("%a %b %e %H:%M:%S %Y", now); }

void cut(std::string& out, std::size_t start, std::size_t width) {
    std::size_t end = start + width;
    if (end >= out.size()) return;
    while (end > start && continues_a_character(out[end])) --end;
    out.resize(end);
}

void pad(std::string& out, std::size_t start, std::size_t width, bool align_right) {
    if (start + width > out.size()) out.insert(align_right ? start : out.size(), start + width - out.size(), ' ');
}

}  // namespace berth::cli
