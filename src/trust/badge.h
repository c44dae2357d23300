/// What a certificate says of its holder.
#pragma once

#include <cstdint>
#include <string>

#include "base/time.h"

namespace berth {

/// One stay of a host in the cluster. It outlasts renewals, and a host that joins again gets a new one.
enum class MemberId : std::uint64_t {};

/// The numbers are stored.
enum class Clearance : std::uint8_t {
    Host = 0,
    Admin = 1,       // A host that may speak for root.
    Controller = 2,  // The daemon, not its host.
};

struct Badge {
    std::string host;
    Clearance clearance = Clearance::Host;
    MemberId member{};
    Time expires;

    bool operator==(const Badge&) const = default;
};

}  // namespace berth
