/// The variables that a job's programs start with. `inherited` is in the form of `Payload::environment`.
#pragma once

#include <string_view>

#include "model/variables.h"
#include "shepherd/assignment.h"

namespace berth {

Variables script_environment(const Assignment& assignment, std::string_view inherited);

/// What the tasks on the node at `place` in the step have in common.
Variables step_environment(const Assignment& assignment, const Step& step, std::uint32_t place,
                           std::string_view inherited, bool keeps_job_counts);

/// For Prolog and Epilog. Since they run as root, it has nothing of the user's environment.
Variables site_program_environment(const Assignment& assignment, const std::string& node, std::string_view context);

/// Tells CUDA and its like to use `gpus`, which are some of the job's on the node.
void show_gpus(Variables& variables, const Assignment& assignment, const std::string& node, const IndexSet& gpus);

}  // namespace berth
