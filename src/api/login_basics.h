/// The variables that a login has before any profile is run.
#pragma once

#include <string>
#include <vector>

#include "model/job.h"

namespace berth {

inline std::vector<std::string> login_basics(const Identity& user) {
    return {"HOME=" + user.home, "USER=" + user.user, "LOGNAME=" + user.user, "SHELL=" + user.shell,
            "PATH=/usr/local/bin:/usr/bin:/bin"};
}

}  // namespace berth
