/// What a controller and an agent check of each other before they deal.
#pragma once

#include <cstdint>

#include "base/result.h"

namespace berth {

/// Names one spell of one controller's lead on a shared store. A later one is greater.
enum class Epoch : std::uint64_t { None };

/// New fields and messages are ignored by whoever does not know them. These rise only with a change that cannot be.
inline constexpr std::uint32_t protocol_version = 1;
inline constexpr std::uint32_t oldest_protocol_version = 1;

/// For a Hello or a Welcome.
void declare_protocol(auto& greeting) {
    greeting.set_protocol(protocol_version);
    greeting.set_oldest_protocol(oldest_protocol_version);
}

Result<> check_protocol(const auto& greeting) {
    if (greeting.protocol() < oldest_protocol_version) return fail("its release of Berth is too old for this host's");
    if (greeting.oldest_protocol() > protocol_version) return fail("its release of Berth is too new for this host's");
    return {};
}

}  // namespace berth
