/// The value of --array: "0-99%10".
#pragma once

#include <cstdint>
#include <string_view>

#include "base/result.h"
#include "syntax/index_set.h"

namespace berth {

struct ArraySpec {
    IndexSet tasks;              // Never empty.
    std::uint32_t throttle = 0;  // How many may run at once; 0 for all.
};

Result<ArraySpec> parse_array(std::string_view text);

}  // namespace berth
