/// The file of `srun --multi-prog`, whose lines are "RANKS PROGRAM [ARGUMENT]...".
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace berth {

inline constexpr std::size_t max_multi_prog_bytes = 4 << 20;

class MultiProg {
public:
    /// Errors call the file `name`.
    static Result<MultiProg> parse(std::string text, std::string name);

    /// How many tasks it is written for. Nothing if a line is for '*', which suits any number.
    std::optional<std::uint32_t> tasks() const;

    /// Whether each of so many tasks has a program, and each line a task.
    Result<> check(std::uint32_t tasks) const;

    /// With %t and %o filled in. `check` must have passed for more tasks than `rank`.
    std::vector<std::string> command(std::uint32_t rank) const;

private:
    struct Line {
        std::size_t number = 0;
        std::vector<std::string> words;  // A zero byte and a letter stand for %t or %o.
    };

    struct Role {
        std::optional<std::uint32_t> line;
        std::uint32_t offset = 0;  // Among the line's ranks, as they are written.
    };

    Result<> add(std::string_view text, std::size_t number);
    Result<> assign(std::string_view ranks);
    std::unexpected<Error> invalid(std::size_t number, const Error& cause) const;

    std::string name_;
    std::vector<Line> lines_;
    std::vector<Role> roles_;  // By rank.
    std::optional<std::uint32_t> rest_;
};

}  // namespace berth
