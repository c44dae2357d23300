/// Between pam_berth and `berthd admit STATE_DIR STAGE UID`, which it runs.
#pragma once

#include <string_view>

namespace berth::pam {

inline constexpr std::string_view account_stage = "account";
inline constexpr std::string_view session_stage = "session";

/// The first line of the output of one that lets the user in. Any other output is for the user to read.
inline constexpr std::string_view admitted = "admitted\n";

}  // namespace berth::pam
