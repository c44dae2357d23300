#include "sched/experience.h"

#include <algorithm>
#include <cmath>

namespace berth {
namespace {

constexpr Seconds half_life = std::chrono::days{28};
constexpr std::size_t most_kinds = 100'000;

constexpr double patience_per_drain = 2.5;
/// Below one, so that long waits cannot feed on themselves.
constexpr double patience_per_longest_wait = 0.5;
constexpr double patience_lost_at_full_breadth = 0.75;

auto kind_of(const Job& job) { return std::tuple{job.owner().uid, job.spec->demand.least.cpus, job.time_limit}; }

template <class Map>
auto blend(Map& map, const typename Map::key_type& key, double value) {
    const auto place = map.try_emplace(key, value).first;
    place->second = (place->second + value) / 2;
    return place;
}

}  // namespace

Experience::Pace Experience::Pace::at(Time now) const {
    if (now <= as_of) return *this;
    const double kept = std::exp2(-Seconds{now - as_of} / half_life);
    return {now, work * kept, work_by_run * kept, longest_wait * kept};
}

void Experience::note_wait(const Job& job) {
    Pace& pace = paces_[job.run->partition];
    pace = pace.at(job.run->started);
    pace.longest_wait =
        std::max(pace.longest_wait, in_seconds(job.run->started - job.eligible.value_or(job.run->started)));
}

void Experience::note_run(const Job& job) {
    const double run = in_seconds(std::max(1s, job.elapsed(job.ending->time)));
    Pace& pace = paces_[job.run->partition];
    pace = pace.at(job.ending->time);
    pace.work += job.run->held.cpus * run;
    pace.work_by_run += job.run->held.cpus * run * run;

    if (job.time_limit != unlimited)
        blend(parts_of_limit_, job.owner().uid, std::log(run / in_seconds(std::max(1s, job.time_limit))));
    const auto next = std::next(blend(runs_, kind_of(job), std::log(run)));
    if (runs_.size() > most_kinds) runs_.erase(next == runs_.end() ? runs_.begin() : next);
}

Duration Experience::likely_run(const Job& job) const {
    double run = in_seconds(job.time_limit);
    if (const auto same = runs_.find(kind_of(job)); same != runs_.end())
        run = std::exp(same->second);
    else if (const auto own = parts_of_limit_.find(job.owner().uid);
             own != parts_of_limit_.end() && job.time_limit != unlimited)
        run *= std::exp(own->second);
    return std::max(1s, std::min(std::chrono::round<Duration>(Seconds{run}), job.time_limit));
}

Duration Experience::patience(const std::string& partition, double breadth, Time now) const {
    const auto known = paces_.find(partition);
    if (known == paces_.end()) return 0s;
    const Pace pace = known->second.at(now);
    const double drain = pace.work_by_run / (pace.work + 1);
    const double most = patience_per_drain * drain + patience_per_longest_wait * pace.longest_wait;
    const double part = 1 - patience_lost_at_full_breadth * std::sqrt(std::sqrt(std::min(1.0, breadth)));
    return std::chrono::round<Duration>(Seconds{most * part});
}

}  // namespace berth
