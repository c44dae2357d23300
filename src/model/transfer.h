/// Copies between file systems and hosts, which run as jobs on the transfer nodes.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/result.h"

namespace berth {

inline constexpr std::size_t max_copies = 1000;  // In one transfer.

/// Each end is an absolute path or [USER@]HOST:PATH. A final slash means what it does to rsync.
struct Copy {
    std::string source;
    std::string destination;
    std::uint64_t kib_per_second = 0;  // Zero for as fast as it goes.

    bool operator==(const Copy&) const = default;
};

/// Whether a colon comes before any slash.
bool is_remote(std::string_view place);

/// The copy that a user in `folder` means by these words.
Result<Copy> make_copy(std::string_view source, std::string_view destination, std::string_view folder);
Result<> check_copies(std::span<const Copy> copies);

/// "/a/b to host:c", with the quotes that a shell would need.
std::string to_string(const Copy& copy);

/// The numbers are sent.
enum class TransferPhase : std::uint8_t { Copying = 0, Verifying = 1, Pausing = 2 };

struct TransferProgress {
    TransferPhase phase = TransferPhase::Copying;
    std::uint32_t copy = 0;      // Its place among the job's.
    std::uint32_t failures = 0;  // Of that copy, as are the rest.
    std::uint32_t percent = 0;
    std::uint64_t bytes = 0;
};

}  // namespace berth
