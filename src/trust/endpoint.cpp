#include "trust/endpoint.h"

#include <fmt/core.h>

#include "base/text.h"

namespace berth {

std::string format_endpoint(const Endpoint& endpoint) { return fmt::format("{},{}", endpoint.address, endpoint.port); }

Result<Endpoint> parse_endpoint(std::string_view text) {
    const std::vector<std::string_view> parts = split(trim(text), ',');
    const auto port = parts.size() == 2 ? parse_number<std::uint16_t>(parts[1]) : std::nullopt;
    if (!port || parts[0].empty()) return fail(fmt::format("\"{}\" is not ADDRESS,PORT", trim(text)));
    return Endpoint{std::string{parts[0]}, *port};
}

}  // namespace berth
