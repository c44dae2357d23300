/// The syntax that all the configuration files share: lines of KEY=VALUE pairs, with comments,
/// quotes, continuation lines and Include.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace berth::config {

inline constexpr std::size_t max_include_depth = 16;
/// Both for a file together with all that it includes.
inline constexpr std::size_t max_files = 4096;
inline constexpr std::size_t max_bytes = 16 << 20;

struct Pair {
    std::string key;
    std::string value;
    std::string place;  // "FILE:LINE".
};

/// Never empty.
using Line = std::vector<Pair>;

Result<std::vector<Line>> read_lines(const std::string& path);

/// For text that is in no file, and so can include none.
Result<std::vector<Line>> parse_lines(std::string_view text, std::string_view name);

/// Fails with "FILE:LINE: KEY: " and the error.
std::unexpected<Error> fail_at(const Pair& pair, const Error& error);

/// The same result, with the pair's place put ahead of any error.
template <class T>
Result<T> at(const Pair& pair, Result<T> result) {
    if (!result) return fail_at(pair, result.error());
    return result;
}

}  // namespace berth::config
