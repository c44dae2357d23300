#include "syntax/job_ref.h"

#include <fmt/core.h>

#include "base/text.h"
#include "syntax/array.h"

namespace berth {

Result<JobRef> parse_job_ref(std::string_view text) {
    const auto invalid = [text](std::string hint = "write ID, ID_TASK, ID_[TASKS] or ID.STEP") {
        return fail(fmt::format("\"{}\" is not a job id", text), std::move(hint));
    };
    JobRef ref;
    const std::string_view job = text.substr(0, text.find('.'));
    if (job.size() < text.size()) {
        ref.step = text.substr(job.size() + 1);
        if (ref.step.empty()) return invalid();
    }

    const std::size_t underscore = job.find('_');
    const auto id = parse_number<std::uint32_t>(job.substr(0, underscore));
    if (!id || *id == 0) return invalid();
    ref.id = JobId{*id};

    if (underscore != job.npos && job.substr(underscore + 1) != "*") {
        // As an array, so that "12_[3-9%2]" can be pasted from squeue.
        auto array = parse_array(job.substr(underscore + 1));
        if (!array) return invalid(array.error().message);
        ref.tasks = std::move(array->tasks);
    }
    return ref;
}

std::string to_string(const JobRef& ref) {
    std::string text = fmt::format("{}", ref.id);
    if (ref.tasks) {
        const std::string tasks = ref.tasks->to_string();
        text += ref.tasks->size() == 1 ? "_" + tasks : "_[" + tasks + "]";
    }
    if (!ref.step.empty()) text += "." + ref.step;
    return text;
}

}  // namespace berth
