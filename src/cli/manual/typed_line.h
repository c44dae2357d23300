/// A command line that is still being typed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace berth::cli {

/// Its words, less their quotes and backslashes. The last is the one at the cursor, and may be empty.
std::vector<std::string> typed_words(std::string_view line);

}  // namespace berth::cli
