/// Splitting a directive into words, as it was typed or as it was pasted.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace berth {

/// Quotes and backslashes protect spaces, and '#' starts a comment. Nothing is expanded.
/// Typographic quotes, dashes and spaces count as the plain ones, except between plain quotes.
Result<std::vector<std::string>> split_words(std::string_view line);

}  // namespace berth
