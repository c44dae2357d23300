/// The names by which a limit is set, and its values. For account_keys.cpp.
#pragma once

#include <string_view>
#include <vector>

#include "config/account_keys.h"

namespace berth::config {

struct LimitKey {
    std::string_view names;  // Other spellings follow a '|'.
    LimitKind kind;
    std::string_view tres;  // An older key stands for one resource.
};

/// Null if `word` names none that such an owner can have.
const LimitKey* find_limit_key(std::string_view word, LimitOwner owner);

Result<> apply_limit(Limits& limits, const LimitKey& key, std::string_view value, EditContext& context);

void append_limits(const Limits& limits, LimitOwner owner, std::vector<Edit>& settings);

/// Whether `word` is `least` letters or more of one of "A|B|C", in any letter case.
bool shortens(std::string_view word, std::string_view names, std::size_t least);

}  // namespace berth::config
