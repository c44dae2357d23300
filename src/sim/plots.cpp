#include "sim/plots.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

#include <fmt/core.h>

#include "sim/axes.h"
#include "sim/figures.h"

namespace berth::sim {
namespace {

constexpr std::int64_t most_points = 120;

template <class Visit>
void for_each_run(const Study& study, const Trial& trial, Visit visit) {
    for (std::size_t place = 0; place < study.trace.jobs.size(); ++place) {
        if (const std::optional<Slot>& slot = trial.schedule.slots[place]) visit(study.trace.jobs[place], *slot);
    }
}

Plot wait_distribution(const Study& study) {
    Duration longest{};
    for (const Trial& trial : study.trials) longest = std::max(longest, trial.metrics.all.max_wait);
    Plot plot{"How soon jobs start", "The share of jobs that had started after each wait. Higher is better.",
              Width::Full, wait_axis(0s, longest), share_axis()};
    plot.x.title = "Wait";
    for (const Trial& trial : study.trials) {
        std::vector<Seconds> waits;
        for_each_run(study, trial, [&](const TraceJob& job, const Slot& slot) {
            waits.emplace_back(slot.when.from - job.submitted);
        });
        std::ranges::sort(waits);
        Curve& curve = plot.curves.emplace_back(trial.label);
        for (std::int64_t step = 0; step <= 2 * most_points && !waits.empty(); ++step) {
            const Seconds wait{std::pow(plot.x.high, static_cast<double>(step) / (2 * most_points))};
            const auto started = static_cast<double>(std::ranges::upper_bound(waits, wait) - waits.begin());
            curve.points.emplace_back(wait.count(), started / static_cast<double>(waits.size()));
        }
    }
    return plot;
}

/// The plot has its x axis, with a tick for each class.
Plot with_mean_waits(Plot plot, const Study& study, const std::function<std::size_t(const TraceJob&)>& class_of) {
    Seconds least = Seconds::max();
    Seconds most{};
    for (const Trial& trial : study.trials) {
        std::vector<ServiceMeter> classes(plot.x.ticks.size());
        for_each_run(study, trial,
                     [&](const TraceJob& job, const Slot& slot) { classes[class_of(job)].add(job, slot); });
        Curve& curve = plot.curves.emplace_back(trial.label);
        for (std::size_t place = 0; place < classes.size(); ++place) {
            const Service service = classes[place].read();
            if (service.jobs == 0) continue;
            curve.points.emplace_back(
                plot.x.ticks[place].value, service.mean_wait.count(),
                fmt::format("{}, over {} of the jobs", format_length(service.mean_wait), format_count(service.jobs)));
            least = std::min(least, service.mean_wait);
            most = std::max(most, service.mean_wait);
        }
    }
    plot.y = wait_axis(least, most);
    return plot;
}

Plot wait_by_size(const Study& study) {
    constexpr std::uint32_t most_classes = 8;
    const auto doublings = [](const TraceJob& job) -> std::uint32_t { return std::bit_width(job.processors - 1); };
    const std::uint32_t most = doublings(std::ranges::max(study.trace.jobs, {}, &TraceJob::processors));
    const std::uint32_t step = most / most_classes + 1;
    std::vector<std::string> labels;
    for (std::uint32_t bits = 0; bits < most + step; bits += step)
        labels.push_back(format_count(std::uint64_t{1} << bits));
    return with_mean_waits({"Mean wait by size", "Whether wide jobs pay for the narrow ones that pass them.",
                            Width::Half, class_axis(labels, "Processors, at most")},
                           study, [&](const TraceJob& job) { return (doublings(job) + step - 1) / step; });
}

Plot wait_by_run_time(const Study& study) {
    static constexpr auto bounds = std::to_array<Duration>({1min, 10min, 1h, 6h, 24h});
    return with_mean_waits(
        {"Mean wait by run time", "Whether short jobs get through quickly.", Width::Half,
         class_axis({"1 min", "10 min", "1 h", "6 h", "1 d", "longer"}, "Run time, at most")},
        study, [](const TraceJob& job) { return std::ranges::lower_bound(bounds, job.run) - bounds.begin(); });
}

/// The mean of an amount over each of some equal stretches of time.
class Stretches {
public:
    explicit Stretches(Interval span)
        : span_{span},
          length_{(span.until - span.from + Duration{most_points - 1}) / most_points},
          sums_((span.until - span.from + length_ - 1s) / length_) {}

    void add(Interval when, double amount) {
        for (Time from = when.from; from < when.until;) {
            const std::int64_t place = (from - span_.from) / length_;
            const Time until = std::min(when.until, span_.from + (place + 1) * length_);
            sums_[place] += amount * Seconds{until - from}.count();
            from = until;
        }
    }

    std::vector<Curve::Point> means() const {
        std::vector<Curve::Point> points;
        for (Duration from{}; const double sum : sums_) {
            const Seconds length = std::min(length_, span_.until - span_.from - from);
            points.emplace_back((from + length / 2).count(), sum / length.count());
            from += length_;
        }
        return points;
    }

    Duration length() const { return length_; }

private:
    Interval span_;
    Duration length_;
    std::vector<double> sums_;
};

std::pair<Plot, Plot> load_over_time(const Study& study) {
    Interval span{study.trace.jobs.front().submitted, study.trace.jobs.front().submitted + 1s};
    for (const Trial& trial : study.trials) span.until = std::max(span.until, trial.metrics.span.until);
    const std::string caption = fmt::format("Each point is the mean over {}.", format_length(Stretches{span}.length()));
    Plot use{"Processors in use", caption, Width::Full, clock_axis(span.until - span.from), share_axis()};
    Plot queue{"Jobs waiting", caption, Width::Full, use.x};
    double longest = 0;
    for (const Trial& trial : study.trials) {
        Stretches used{span};
        Stretches waiting{span};
        for_each_run(study, trial, [&](const TraceJob& job, const Slot& slot) {
            used.add(slot.when, slot.processors / static_cast<double>(trial.processors));
            waiting.add({job.submitted, slot.when.from}, 1);
        });
        use.curves.emplace_back(trial.label, used.means());
        queue.curves.emplace_back(trial.label, waiting.means());
        longest = std::max(longest, std::ranges::max(queue.curves.back().points, {}, &Curve::Point::y).y);
    }
    queue.y = count_axis(longest);
    return {std::move(use), std::move(queue)};
}

}  // namespace

std::vector<Plot> plots_of(const Study& study) {
    auto [use, queue] = load_over_time(study);
    return {wait_distribution(study), wait_by_size(study), wait_by_run_time(study), std::move(use), std::move(queue)};
}

}  // namespace berth::sim
