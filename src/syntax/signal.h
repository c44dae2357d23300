/// Signals by name or number, and the value of --signal: "B:USR1@60".
#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "base/time.h"

namespace berth {

/// "USR1", "sigusr1" or "10".
Result<int> parse_signal(std::string_view text);

/// "SIGUSR1", or "signal 40" for one without a name.
std::string signal_name(int number);

/// A signal that a job gets ahead of its time limit.
struct WarningSignal {
    int number = 0;
    Duration lead = 60s;
    bool batch_shell = false;  // To the script itself, not to its steps.

    bool operator==(const WarningSignal&) const = default;
};

Result<WarningSignal> parse_warning_signal(std::string_view text);

}  // namespace berth
