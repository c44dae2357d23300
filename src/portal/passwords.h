/// Checking a password with PAM.
#pragma once

#include <string>

namespace berth::portal {

inline constexpr std::size_t max_password_bytes = 1024;

/// Also whether the account may be used now. It may take seconds.
bool is_password(const std::string& service, const std::string& user, const std::string& password);

}  // namespace berth::portal
