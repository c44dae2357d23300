/// Where a daemon can be called.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"

namespace berth {

struct Endpoint {
    std::string address;  // A name or a number.
    std::uint16_t port = 0;

    bool operator==(const Endpoint&) const = default;
};

/// "ADDRESS,PORT".
std::string format_endpoint(const Endpoint& endpoint);
Result<Endpoint> parse_endpoint(std::string_view text);

}  // namespace berth
