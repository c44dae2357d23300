/// What an admin carries to a new host: where the controller is, how to know it, and the right to join once.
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

struct Token {
    std::string host;
    Endpoint controller;
    std::string pin;  // Of the authority.
    std::string secret;

    bool operator==(const Token&) const = default;
};

Result<std::string> make_secret();
/// The store keeps only this.
std::string digest_of(std::string_view secret);

/// One line, without its end.
std::string format_token(const Token& token);
/// Finds the token for `host` among those of `text`. No error repeats a secret.
Result<Token> find_token(std::string_view text, std::string_view host);

}  // namespace berth
