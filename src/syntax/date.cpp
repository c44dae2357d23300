#include "syntax/date.h"

#include <array>
#include <ctime>
#include <optional>

#include <fmt/core.h>

#include "base/text.h"

namespace berth {
namespace {

using std::chrono::days;
using std::chrono::sys_days;
using std::chrono::year_month_day;

struct NamedLength {
    std::string_view name;
    Duration length;
};

constexpr auto units =
    std::to_array<NamedLength>({{"second", 1s}, {"minute", 1min}, {"hour", 1h}, {"day", days{1}}, {"week", days{7}}});
constexpr auto times_of_day =
    std::to_array<NamedLength>({{"midnight", 0h}, {"noon", 12h}, {"fika", 15h}, {"teatime", 16h}});

year_month_day date_of(int year, int month, int day) { return std::chrono::year{year} / month / day; }

Time at(year_month_day date, Duration time_of_day) {
    const std::chrono::hh_mm_ss clock{time_of_day};
    std::tm fields{.tm_sec = static_cast<int>(clock.seconds().count()),
                   .tm_min = static_cast<int>(clock.minutes().count()),
                   .tm_hour = static_cast<int>(clock.hours().count()),
                   .tm_mday = static_cast<int>(static_cast<unsigned>(date.day())),
                   .tm_mon = static_cast<int>(static_cast<unsigned>(date.month())) - 1,
                   .tm_year = static_cast<int>(date.year()) - 1900,
                   .tm_isdst = -1};
    return Time{Duration{std::mktime(&fields)}};
}

/// Reads a date, a time of day, or both in either order.
class DateReader {
public:
    DateReader(std::string_view text, Time now, Tense tense) : rest_{text}, now_{now}, tense_{tense} {
        const std::tm fields = local_fields(now);
        today_ = date_of(fields.tm_year + 1900, fields.tm_mon + 1, fields.tm_mday);
    }

    std::optional<Time> read() {
        if (take("now")) return offset_from_now();
        if (take("uts")) {
            const auto seconds = parse_number<std::uint32_t>(rest_);
            return seconds ? std::optional{Time{Duration{*seconds}}} : std::nullopt;
        }
        while (!rest_.empty()) {
            if (!attempt(&DateReader::read_time) && !attempt(&DateReader::read_date)) return std::nullopt;
            // "tomorrow", "today" and "teatime" open with the letter that also joins a date to a time.
            if (starts_with_ignoring_case(rest_, "to") || starts_with_ignoring_case(rest_, "te")) continue;
            if (take(" ") || take("T") || take("-")) rest_ = trim(rest_);
        }
        return resolve();
    }

private:
    std::optional<Time> offset_from_now() {
        rest_ = trim(rest_);
        if (rest_.empty()) return now_;
        const int sign = take("+") ? 1 : take("-") ? -1 : 0;
        rest_ = trim(rest_);
        const auto count = digits(1, 9);
        if (sign == 0 || !count) return std::nullopt;
        rest_ = trim(rest_);
        Duration unit = 1s;
        if (const auto named = take_name(units)) {
            unit = *named;
            take("s");
        }
        if (!rest_.empty() || *count * unit > unlimited) return std::nullopt;
        return now_ + sign * *count * unit;
    }

    bool read_time() {
        if (time_) return false;
        time_ = take_name(times_of_day);
        if (time_) return true;
        std::optional<int> hour = digits(1, 2);
        const bool has_minutes = take(":");
        const std::optional<int> minute = has_minutes ? digits(2, 2) : 0;
        const std::optional<int> second = has_minutes && take(":") ? digits(2, 2) : 0;
        if (!hour || !minute || !second || *hour > 23 || *minute > 59 || *second > 59) return false;

        const bool morning = take("am") || take(" am");
        const bool afternoon = !morning && (take("pm") || take(" pm"));
        if (morning || afternoon) {
            if (*hour > 12) return false;
            hour = *hour % 12 + (afternoon ? 12 : 0);
        } else if (!has_minutes) {
            return false;
        }
        time_ = *hour * 1h + *minute * 1min + *second * 1s;
        return true;
    }

    bool read_date() {
        if (date_) return false;
        if (take("today")) {
            date_ = today_;
        } else if (take("tomorrow")) {
            date_ = sys_days{today_} + days{1};
        } else if (rest_.size() >= 10 && rest_[4] == '-' && rest_[7] == '-') {
            const auto year = digits(4, 4);
            const auto month = take("-") ? digits(2, 2) : std::nullopt;
            const auto day = take("-") ? digits(2, 2) : std::nullopt;
            if (year && month && day) date_ = date_of(*year, *month, *day);
        } else {
            read_month_first();
        }
        return date_.has_value();
    }

    /// MMDD[YY], MM/DD[/YY] or MM.DD[.YY].
    void read_month_first() {
        const auto month = digits(1, 2);
        const std::string_view mark = take("/") ? "/" : take(".") ? "." : "";
        const auto day = digits(mark.empty() ? 2 : 1, 2);
        if (!month || !day) return;
        const auto year = take(mark) ? digits(2, 2) : std::nullopt;
        has_year_ = year.has_value();
        date_ = date_of(year ? 2000 + *year : static_cast<int>(today_.year()), *month, *day);
    }

    std::optional<Time> resolve() const {
        if (!date_ && !time_) return std::nullopt;
        const Duration time = time_.value_or(0s);
        year_month_day date = date_.value_or(today_);
        const bool has_passed = tense_ == Tense::Future && at(date, time) <= now_;
        if (!date_ && has_passed) date = sys_days{date} + days{1};
        if (!has_year_ && has_passed) date += std::chrono::years{1};
        if (!has_year_ && tense_ == Tense::Past && date.month() > today_.month()) date -= std::chrono::years{1};
        return date.ok() ? std::optional{at(date, time)} : std::nullopt;
    }

    /// Runs `reader`, and puts back what it took if it fails.
    bool attempt(bool (DateReader::*reader)()) {
        const std::string_view before = rest_;
        if ((this->*reader)()) return true;
        rest_ = before;
        return false;
    }

    bool take(std::string_view word) {
        if (!starts_with_ignoring_case(rest_, word)) return false;
        rest_.remove_prefix(word.size());
        return true;
    }

    std::optional<Duration> take_name(std::span<const NamedLength> table) {
        for (const NamedLength& row : table) {
            if (take(row.name)) return row.length;
        }
        return std::nullopt;
    }

    std::optional<int> digits(std::size_t fewest, std::size_t most) {
        const std::string_view number = rest_.substr(0, std::min(most, rest_.find_first_not_of("0123456789")));
        if (number.size() < fewest) return std::nullopt;
        rest_.remove_prefix(number.size());
        return parse_number<int>(number);
    }

    std::string_view rest_;
    Time now_;
    Tense tense_;
    year_month_day today_;
    std::optional<year_month_day> date_;
    std::optional<Duration> time_;
    bool has_year_ = true;
};

}  // namespace

Result<Time> parse_date(std::string_view text, Time now, Tense tense) {
    if (const auto time = DateReader{trim(text), now, tense}.read()) return *time;
    return fail(fmt::format("\"{}\" is not a date or time", text),
                "write YYYY-MM-DD[THH:MM[:SS]], HH:MM, tomorrow, or now+N with seconds, minutes, hours, days or weeks");
}

std::string format_date(Time time) {
    const std::tm fields = local_fields(time);
    std::string text = "0000-00-00T00:00:00";
    const auto put = [&](std::size_t place, int two_digits) {
        text[place] = static_cast<char>('0' + two_digits / 10 % 10);
        text[place + 1] = static_cast<char>('0' + two_digits % 10);
    };
    put(0, (fields.tm_year + 1900) / 100);
    put(2, (fields.tm_year + 1900) % 100);
    put(5, fields.tm_mon + 1);
    put(8, fields.tm_mday);
    put(11, fields.tm_hour);
    put(14, fields.tm_min);
    put(17, fields.tm_sec);
    return text;
}

std::tm local_fields(Time time) {
    const std::time_t seconds = time.time_since_epoch().count();
    std::tm fields{};
    ::localtime_r(&seconds, &fields);
    return fields;
}

}  // namespace berth
