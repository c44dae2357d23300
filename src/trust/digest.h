/// Secrets, and the digests that are kept in place of them or of long texts.
#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace berth {

/// So many random bytes, in hexadecimal.
Result<std::string> make_secret(std::size_t size);

/// Raw bytes.
std::string sha256(std::string_view bytes);

}  // namespace berth
