/// Where a host's portal keeps its files, and what `berth portal` says to it.
#pragma once

#include <string>
#include <string_view>

namespace berth {

struct PortalFiles {
    std::string folder;

    std::string socket() const { return folder + "/portal.sock"; }
    std::string lock() const { return folder + "/portal.lock"; }
    std::string log() const { return folder + "/portal.log"; }
    std::string tokens() const { return folder + "/portal.tokens"; }
};

/// A line on that socket. "link" may be followed by a space and a user. The answer is a link, or what is wrong.
inline constexpr std::string_view portal_link_word = "link";
inline constexpr std::string_view portal_stop_word = "stop";

}  // namespace berth
