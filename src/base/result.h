/// A value, or the failure that a user can act on.
#pragma once

#include <expected>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

namespace berth {

struct Error {
    std::string message;  // Slurm's own line where it has one, since tools match it.
    std::string hint;     // The cause and the way out. May hold several lines, or none.

    /// What to say beneath another error's message.
    const std::string& cause() const { return hint.empty() ? message : hint; }
};

template <class T = void>
using Result = std::expected<T, Error>;

// Cold, so that the code which words a failure stays out of the way of all that succeeds.
[[gnu::cold]] inline std::unexpected<Error> fail(std::string message, std::string hint = {}) {
    return std::unexpected{Error{std::move(message), std::move(hint)}};
}

/// Fails with "`action`: " and the text of `errno`.
[[gnu::cold]] std::unexpected<Error> fail_errno(std::string_view action);

}  // namespace berth

/// Yields the value of a `std::expected`, or returns its error from the enclosing function.
#define BERTH_TRY(...) BERTH_TRY_NUMBERED(__COUNTER__, __VA_ARGS__)
#define BERTH_TRY_NUMBERED(number, ...) BERTH_TRY_AS(number, __VA_ARGS__)
#define BERTH_TRY_AS(number, ...)                                      \
    ({                                                                 \
        auto&& tried_##number = (__VA_ARGS__);                         \
        if (!tried_##number) [[unlikely]]                              \
            return std::unexpected{std::move(tried_##number).error()}; \
        *std::move(tried_##number);                                    \
    })
