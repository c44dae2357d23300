/// The scheduling policies that have names. Each is a setting of the one planner.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "model/site.h"

namespace berth {

enum class Discipline : std::uint8_t { Fcfs, Easy, Backfill, Responsive };

/// In the order of the enum.
inline constexpr auto discipline_names = std::to_array<std::string_view>({"fcfs", "easy", "backfill", "responsive"});

void set_discipline(Site& site, Discipline discipline);
Discipline discipline_of(const Site& site);

}  // namespace berth
