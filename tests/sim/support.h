/// Running `berth sim`'s parts on traces and configurations that a test writes out.
#pragma once

#include <string>
#include <vector>

#include <fmt/core.h>

#include "base/fd.h"
#include "sim/study.h"
#include "sim/trace_file.h"
#include "support/results.h"

namespace berth::sim {

struct SwfJob {
    int submit = 0;
    int run = 100;
    int size = 1;
    int limit = -1;
    int user = 1;
    int group = 1;
    int wait = -1;
};

inline std::string swf(int processors, const std::vector<SwfJob>& jobs) {
    std::string text = fmt::format("; MaxProcs: {}\n", processors);
    for (int number = 0; const SwfJob& job : jobs) {
        text += fmt::format("{} {} {} {} {} -1 -1 {} {} -1 1 {} {} -1 -1 -1 -1 -1\n", ++number, job.submit, job.wait,
                            job.run, job.size, job.size, job.limit, job.user, job.group);
    }
    return text;
}

inline Trace trace_of(std::string text) { return must(parse_trace(std::move(text), "trace")); }

inline Study study_of(std::string text, const cli::SimOptions& options = {}) {
    return must(run_study(trace_of(std::move(text)), options));
}

/// In seconds, and -1 for a job that did not run.
inline std::vector<std::int64_t> waits_of(const Study& study, std::size_t trial = 0) {
    std::vector<std::int64_t> waits;
    for (const TraceJob& job : study.trace.jobs) {
        const std::optional<Slot>& slot = study.trials.at(trial).schedule.slots.at(waits.size());
        waits.push_back(slot ? (slot->when.from - job.submitted).count() : -1);
    }
    return waits;
}

/// "2 no run time".
inline std::vector<std::string> reasons_of(const Dropped& dropped) {
    std::vector<std::string> reasons;
    for (const auto& [reason, tally] : dropped.by_reason()) reasons.push_back(fmt::format("{} {}", tally.jobs, reason));
    return reasons;
}

}  // namespace berth::sim
