#include "shepherd/notices.h"

#include <fmt/core.h>

#include "syntax/date.h"

namespace berth {
namespace {

std::string_view cause_of(JobState why) {
    switch (why) {
        case JobState::Timeout: return " DUE TO TIME LIMIT";
        case JobState::Requeued: return " DUE TO JOB REQUEUE";
        case JobState::NodeFail: return " DUE TO NODE FAILURE";
        case JobState::Preempted: return " DUE TO PREEMPTION";
        default: return "";
    }
}

}  // namespace

std::string error_line(std::string_view node, std::string_view text) {
    return fmt::format("slurmstepd-{}: error: {}\n", node, text);
}

std::string stop_notice(std::string_view what, std::string_view node, JobState why) {
    return fmt::format("*** {} ON {} CANCELLED AT {}{} ***", what, node, format_date(wall_clock()), cause_of(why));
}

std::string memory_notice(JobId job, std::string_view step, std::uint64_t kills, Mebibytes limit) {
    return fmt::format("Detected {} oom-kill event(s) in StepId={}.{}. The job exceeded its memory limit of {}M.",
                       kills, job, step, limit.count());
}

}  // namespace berth
