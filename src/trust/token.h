/// What an admin carries to a new host: where the controller is, how to know it, and the right to join once.
#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "trust/endpoint.h"

namespace berth {

struct Token {
    static constexpr std::size_t secret_bytes = 16;

    std::string host;
    Endpoint controller;
    std::string pin;     // Of the authority.
    std::string secret;  // The store keeps only its digest.

    bool operator==(const Token&) const = default;
};

/// One line, without its end.
std::string format_token(const Token& token);
/// Finds the token for `host` among those of `text`. No error repeats a secret.
Result<Token> find_token(std::string_view text, std::string_view host);

}  // namespace berth
