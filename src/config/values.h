/// The kinds of value that configuration keys take.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "base/mebibytes.h"
#include "base/time.h"
#include "config/keys.h"

namespace berth::config {

Result<std::uint32_t> number(Text text, std::uint32_t least = 0,
                             std::uint32_t most = std::numeric_limits<std::uint32_t>::max());
Result<bool> boolean(Text text);
Result<Duration> seconds(Text text);
Result<std::string> verbatim(Text text);
Result<std::string> require_absolute(Text text);

/// "UNLIMITED" or "INFINITE".
bool is_unlimited(Text text);

/// Unset for zero and "UNLIMITED", which both mean that there is none.
Result<std::optional<Mebibytes>> memory_if_any(Text text);

/// The place of `text` among "A|B|C", in any letter case.
Result<std::size_t> choice(Text text, Text choices);
Result<bool> is_second_choice(Text text, Text choices);

/// A comma-separated list, which is empty for "ALL".
Result<std::vector<std::string>> allow_list(Text text);

/// Of two judgements on one value, the one to report.
Judgement worse(Judgement a, Judgement b);

}  // namespace berth::config
