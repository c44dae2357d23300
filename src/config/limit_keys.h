/// The names by which a limit is set, and its values.
#pragma once

#include <string>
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

/// "cpu=8,gres/gpu=1,mem=16G". Empty if there is no limit of that kind.
std::string format_tres_limit(const Limits& limits, LimitKind kind);

}  // namespace berth::config
