/// TaskProlog and TaskEpilog, and srun's options of the same names. They run as the user, for a script too.
#pragma once

#include <string>

#include "base/result.h"
#include "model/variables.h"

namespace berth {

/// Runs `program`, if one is named, and obeys the lines that it prints: "export NAME=value",
/// "unset NAME" and "print text".
Result<> run_task_prolog(const std::string& program, Variables& variables);

/// Runs `program`, if one is named. Its output and its status count for nothing.
void run_task_epilog(const std::string& program, Variables variables);

}  // namespace berth
