/// Giving a store's files their names.
#pragma once

#include <string>

#include "base/result.h"

namespace berth {

/// The new name outlasts a crash.
Result<> rename_durably(const std::string& from, const std::string& to);

}  // namespace berth
