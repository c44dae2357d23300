#include "portal/http.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace berth::portal {

std::string_view Request::header(std::string_view name) const {
    const auto is_named = [&](const auto& each) { return equals_ignoring_case(each.first, name); };
    return std::ranges::count_if(headers, is_named) == 1
               ? std::string_view{std::ranges::find_if(headers, is_named)->second}
               : "";
}

std::string Request::address() const {
    const std::string_view chain = header("X-Forwarded-For");
    return peer.empty() ? printable(trim(chain.substr(chain.rfind(',') + 1, 64))) : peer;
}

std::vector<std::string_view> Request::cookies(std::string_view name) const {
    std::vector<std::string_view> values;
    for (std::string_view cookie : split(header("Cookie"), ';')) {
        cookie = trim(cookie);
        if (cookie.contains('=') && cookie.substr(0, cookie.find('=')) == name)
            values.push_back(cookie.substr(name.size() + 1));
    }
    return values;
}

std::string error_body(const Error& error) {
    const nlohmann::json body{{"message", error.message}, {"hint", error.hint}};
    return body.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace berth::portal
