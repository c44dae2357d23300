#include "model/meter.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace berth {
namespace {

/// Periods start at midnight UTC, and weeks on Sunday.
Time last_reset(Time now, ResetPeriod period) {
    using namespace std::chrono;
    if (period == ResetPeriod::Never) return Time::min();
    const sys_days today = floor<days>(now);
    if (period == ResetPeriod::Daily) return today;
    if (period == ResetPeriod::Weekly) return today - (weekday{today} - Sunday);
    const year_month_day date{today};
    const unsigned length = period == ResetPeriod::Monthly ? 1 : period == ResetPeriod::Quarterly ? 3 : 12;
    return sys_days{date.year() / month{(unsigned{date.month()} - 1) / length * length + 1} / 1};
}

/// What the time from one moment to a later one does to a meter.
struct Passage {
    double kept = 1;     // Of what was used before.
    double seconds = 0;  // That count of it, once their own decay is taken off.

    Passage(Time from, Time now, const Decay& decay) {
        const Time reset = last_reset(now, decay.reset);
        seconds = static_cast<double>(std::max(0s, now - std::max(from, reset)).count());
        if (decay.half_life > 0s) {
            const double lifetime = static_cast<double>(decay.half_life.count()) / std::numbers::ln2;
            const double lost = -std::expm1(-seconds / lifetime);
            kept = std::exp(-seconds / lifetime);
            seconds = lifetime * lost;
        }
        if (from < reset) kept = 0;
    }

    void apply(Quantities& used, const Quantities& rate) const {
        for (Quantity& each : used) each.amount *= kept;
        add(used, rate, seconds);
    }
};

}  // namespace

double Meter::read(std::string_view tres, Time now, const Decay& decay) const {
    const Passage passage{since, now, decay};
    return amount_of(used, tres) * passage.kept + amount_of(rate, tres) * passage.seconds;
}

Quantities Meter::read(Time now, const Decay& decay) const {
    Quantities all = used;
    Passage{since, now, decay}.apply(all, rate);
    return all;
}

void Meter::advance(Time now, const Decay& decay) {
    if (now == since) return;
    Passage{since, now, decay}.apply(used, rate);
    since = std::max(since, now);
}

void Meter::start(const Quantities& job_rate, Time when, Time now, const Decay& decay) {
    advance(now, decay);
    if (when < now) add(used, job_rate, Passage{when, now, decay}.seconds);
    add(rate, job_rate);
    ++jobs;
}

void Meter::stop(const Quantities& job_rate, Time when, Time now, const Decay& decay) {
    advance(now, decay);
    if (when < now) add(used, job_rate, -Passage{when, now, decay}.seconds);
    add(rate, job_rate, -1);
    // Neither rounding nor a reset in between may leave a trace.
    for (Quantity& each : used) each.amount = std::max(0.0, each.amount);
    for (Quantity& each : rate) each.amount = std::max(0.0, each.amount);
    if (jobs > 0) --jobs;
    if (jobs == 0) rate.clear();
}

}  // namespace berth
