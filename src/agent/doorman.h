/// `berthd admit`: whether a user may log in to this host. It is a child of the session's sshd, and speaks to
/// pam_berth.
#pragma once

#include <string_view>

#include "api/state_dir.h"
#include "base/result.h"

namespace berth {

/// The error is for the user. At the session's stage on a compute node, sshd joins the user's job.
Result<> admit_login(const StateDir& dir, std::string_view stage, std::string_view uid);

}  // namespace berth
