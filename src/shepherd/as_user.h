/// What the shepherd's children do. Each becomes the job's owner before it touches anything that the owner named.
#pragma once

#include <string>

#include "model/job.h"
#include "shepherd/environment.h"

namespace berth {

/// How a child ends, if it does not become another program.
struct ChildExit {
    int status = 0;
    std::string cause;
};

/// Turns this process into the job's script, which is at `script`. Returns only if it cannot.
ChildExit become_script(const Job& job, const Payload& payload, const Surroundings& surroundings,
                        const std::string& script);

/// Adds a line to the job's standard error.
ChildExit leave_note(const Job& job, const std::string& line);

}  // namespace berth
