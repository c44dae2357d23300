/// What PAM says of a user. It may take seconds.
#pragma once

#include <string>

namespace berth::portal {

inline constexpr std::size_t max_password_bytes = 1024;

bool is_password(const std::string& service, const std::string& user, const std::string& password);

/// Whether it has not expired, and nothing else bars it.
bool is_account_open(const std::string& service, const std::string& user);

}  // namespace berth::portal
