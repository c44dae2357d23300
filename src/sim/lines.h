/// Goes through a trace's text line by line, and names the line that is wrong.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "base/result.h"
#include "base/text.h"

namespace berth::sim {

class Lines {
public:
    Lines(std::string_view text, std::string_view file) : rest_{text}, file_{file} {}

    /// The next that is not blank.
    std::optional<std::string_view> next() {
        while (!rest_.empty()) {
            const std::string_view line = rest_.substr(0, rest_.find('\n'));
            rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
            ++number_;
            if (!trim(line).empty()) return line;
        }
        return std::nullopt;
    }

    /// Blames the line that came last.
    std::unexpected<Error> blame(const Error& error) const {
        return fail(fmt::format("{}, line {}: {}", file_, number_, error.message), error.hint);
    }

private:
    std::string_view rest_;
    std::string_view file_;
    std::size_t number_ = 0;
};

/// In quotes, and cut short if it is long.
inline std::string quoted(std::string_view text) {
    constexpr std::size_t longest = 40;
    return fmt::format("\"{}{}\"", text.substr(0, longest), text.size() > longest ? "..." : "");
}

}  // namespace berth::sim
