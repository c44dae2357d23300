#include "model/reservation.h"

#include <algorithm>

namespace berth {

bool Reservation::has(ReservationFlag flag) const { return std::ranges::find(flags, flag) != flags.end(); }

std::optional<Duration> Reservation::period() const {
    using enum ReservationFlag;
    if (has(Hourly)) return 1h;
    if (has(Daily) || has(Weekday) || has(Weekend)) return 24h;
    if (has(Weekly)) return std::chrono::weeks{1};
    return std::nullopt;
}

std::optional<Interval> Reservation::turn_after(Time time) const {
    if (start + duration > time) return Interval{start, start + duration};
    const std::optional<Duration> step = period();
    if (!step) return std::nullopt;

    const auto is_skipped = [&](Time from) {
        const std::chrono::weekday day{std::chrono::floor<std::chrono::days>(from + utc_offset)};
        const bool is_weekend = day == std::chrono::Saturday || day == std::chrono::Sunday;
        return has(is_weekend ? ReservationFlag::Weekday : ReservationFlag::Weekend);
    };
    Time from = start + ((time - start - duration) / *step + 1) * *step;
    for (int skipped = 0; skipped < 7 && is_skipped(from); ++skipped) from += *step;
    return Interval{from, from + duration};
}

bool Reservation::is_active(Time time) const {
    const std::optional<Interval> turn = turn_after(time);
    return turn && turn->from <= time;
}

}  // namespace berth
