/// What the portal asks of its broker, and what comes back.
///
/// With each order goes a socket. For an Api order it gets a frame, "METHOD TARGET\n" and the body, and for a Password
/// order the password. The answer is an HTTP status on a line, and then the body to the end. After 101 it is a tunnel.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/ids.h"

namespace berth::portal {

struct User {
    Uid uid{};
    std::string name;

    bool operator==(const User&) const = default;
};

struct Order {
    enum class Verb : char {
        Identify = 'i',  // Whether the user may use the portal. The body is "UID NAME", as for Password.
        Password = 'p',
        Api = 'a',
    };

    Verb verb = Verb::Identify;
    std::optional<Uid> uid;  // It and the name must agree, if both are given.
    std::string name;
};

struct Answer {
    int status = 503;
    std::string body;
};

}  // namespace berth::portal
