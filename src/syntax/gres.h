/// Lists of counted things: generic resources ("gpu:V100:2,tpu") and licences ("matlab:2").
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace berth {

struct Gres {
    std::string name;
    std::string type;  // In a request, empty means any.
    std::int64_t count = 1;

    bool operator==(const Gres&) const = default;
};

struct Licence {
    std::string name;
    std::int64_t count = 1;

    bool operator==(const Licence&) const = default;
};

/// The most that a count may be: small enough to multiply by any count of nodes.
inline constexpr std::int64_t max_gres_count = std::int64_t{1} << 44;

/// "NAME[:TYPE][:COUNT],...", as in --gres and a node's Gres=. A count may end in k, m, g or t.
/// Empty text and "none" give nothing.
Result<std::vector<Gres>> parse_gres(std::string_view text);

/// "[TYPE:]COUNT,...", as in --gpus and its relatives. Each result is named "gpu".
Result<std::vector<Gres>> parse_gpus(std::string_view text);

/// "gpu:V100:3,tpu:1".
std::string format_gres(std::span<const Gres> list);

/// "NAME[:COUNT],...". A name given twice adds up.
Result<std::vector<Licence>> parse_licences(std::string_view text);

}  // namespace berth
