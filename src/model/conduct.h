/// What the guard of login and transfer nodes allows, and what it has caught users at.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/ids.h"
#include "base/mebibytes.h"
#include "base/time.h"

namespace berth {

/// The numbers are stored, as are those of the other enumerations here.
enum class GuardMode : std::uint8_t { Off = 0, Watch = 1, Enforce = 2 };

struct GuardRules {
    GuardMode mode = GuardMode::Off;
    double cpus = 1;  // For all of a user's processes together, as is `memory`.
    Mebibytes memory{4096};
    Duration window = 10min;
    std::optional<Mebibytes> reserve;  // With less than this available, the node is about to run out.
    std::uint32_t strikes = 3;         // Zero leaves revoking to the admins.
    Duration offence_lifetime = std::chrono::days{30};
    std::vector<std::string> exempt_groups;
    std::vector<std::string> exempt_programs;
    std::uint32_t min_uid = 1000;

    bool operator==(const GuardRules&) const = default;
};

enum class Excess : std::uint8_t {
    Cpu = 0,
    Memory = 1,
    Exhaustion = 2,  // Of the node's memory, which waits for no window.
};

inline constexpr std::size_t max_offence_commands = 3;
inline constexpr std::size_t max_command_bytes = 400;

struct Offence {
    std::uint64_t id = 0;  // Random, so that a repeated report is known.
    std::string host;
    Excess excess = Excess::Cpu;
    Time began;
    Time time;
    double cpus = 0;  // The mean since it began.
    Mebibytes memory;
    double allowed_cpus = 0;
    Mebibytes allowed_memory;
    std::uint32_t processes = 0;
    std::vector<std::string> commands;  // Of the heaviest, each once, quoted for a shell.
    std::string rerun;                  // The one that started the others. Empty if that was a shell's prompt.
    bool is_enforced = false;           // Otherwise it was only watched.
    bool is_strike = false;
    bool is_read = false;  // By its user.

    bool operator==(const Offence&) const = default;
};

struct Revocation {
    Time time;
    std::string by;  // Empty if it was the guard.
    std::string reason;

    bool operator==(const Revocation&) const = default;
};

/// One user's record.
struct Conduct {
    Uid uid{};
    std::string user;
    std::vector<Offence> offences;  // The oldest first.
    std::optional<Revocation> revocation;

    bool is_clean() const { return offences.empty() && !revocation; }
    std::uint32_t strikes() const;
    /// Drops the offences that have had their lifetime. Returns whether there were any.
    bool expire(Time now, const GuardRules& rules);

    bool operator==(const Conduct&) const = default;
};

enum class HostRole : std::uint8_t { Compute = 0, Login = 1, Transfer = 2 };

/// What a host needs to guard itself and its logins, even while the controller is away.
struct Roster {
    HostRole role = HostRole::Compute;
    GuardRules guard;
    std::string admin_group;
    std::vector<Conduct> conducts;

    /// Null if the user has no record.
    const Conduct* find(Uid uid) const;
};

}  // namespace berth
