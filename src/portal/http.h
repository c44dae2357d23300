/// Requests and replies as plain values, so that only the server need include an HTTP library.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace berth::portal {

using Headers = std::vector<std::pair<std::string, std::string>>;

struct Request {
    std::string method;
    std::string target;
    Headers headers;
    std::string body;
    std::string peer;  // Its address. Empty for the proxy.
    bool is_upgrade = false;
    std::uint64_t length = 0;  // Of its body, which may not have been read yet.

    std::string_view path() const { return std::string_view{target}.substr(0, target.find('?')); }
    /// The browser's address, which behind the proxy is the last that it has added.
    std::string address() const;
    /// Empty if it is missing, or is there twice.
    std::string_view header(std::string_view name) const;
    /// Another site may have planted one of the same name.
    std::vector<std::string_view> cookies(std::string_view name) const;
};

struct Reply {
    int status = 200;
    std::string body;
    std::string type = "application/json";
    Headers headers;
};

std::string error_body(const Error& error);
inline Reply refusal(int status, std::string message, std::string hint = {}) {
    return {status, error_body({std::move(message), std::move(hint)})};
}

}  // namespace berth::portal
