#include "syntax/signal.h"

#include <csignal>
#include <cstdint>
#include <cstring>

#include <fmt/core.h>

#include "base/text.h"

namespace berth {

Result<int> parse_signal(std::string_view text) {
    const std::string_view word = trim(text);
    if (const auto number = parse_number<int>(word); number && *number > 0 && *number < NSIG) return *number;
    const std::string_view name = starts_with_ignoring_case(word, "SIG") ? word.substr(3) : word;
    for (int number = 1; number < NSIG; ++number) {
        const char* const known = ::sigabbrev_np(number);
        if (known != nullptr && equals_ignoring_case(name, known)) return number;
    }
    return fail(fmt::format("\"{}\" is not a signal", text),
                fmt::format("write a name such as USR1, or a number from 1 to {}", NSIG - 1));
}

std::string signal_name(int number) {
    const char* const name = ::sigabbrev_np(number);
    return name != nullptr ? fmt::format("SIG{}", name) : fmt::format("signal {}", number);
}

Result<WarningSignal> parse_warning_signal(std::string_view text) {
    WarningSignal warning;
    if (const std::size_t colon = text.find(':'); colon != text.npos) {
        // R lets a job run into a reservation with MaxStartDelay, and there are none.
        const std::string flags = to_upper(text.substr(0, colon));
        if (flags != "B" && flags != "R" && flags != "BR" && flags != "RB") {
            return fail(fmt::format("\"{}\" is not [B:]SIGNAL[@SECONDS]", text));
        }
        warning.batch_shell = flags.contains('B');
        text.remove_prefix(colon + 1);
    }
    const std::size_t at = text.find('@');
    warning.number = BERTH_TRY(parse_signal(text.substr(0, at)));
    if (at != text.npos) {
        const auto seconds = parse_number<std::uint16_t>(text.substr(at + 1));
        if (!seconds)
            return fail(fmt::format("\"{}\" is not a number of seconds from 0 to 65535", text.substr(at + 1)));
        warning.lead = Duration{*seconds};
    }
    return warning;
}

}  // namespace berth
