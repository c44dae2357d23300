/// What can be fuzzed. A target gives its input to each parser of a family, and uses what they make of it.
/// Any input may be refused. None may crash, hang or break a rule of the target's.
#pragma once

#include <source_location>
#include <span>
#include <string_view>

#include "base/invariant.h"

namespace berth::fuzz {

struct Target {
    std::string_view name;  // Also that of its file in inputs/.
    void (*run)(std::string_view input);
};

std::span<const Target> targets();

inline void require(bool holds, const char* rule, std::source_location place = std::source_location::current()) {
    if (!holds) invariant_broken(rule, place.file_name(), static_cast<int>(place.line()));
}

void try_hostlist(std::string_view input);
void try_indices(std::string_view input);
void try_constraint(std::string_view input);
void try_dependency(std::string_view input);
void try_times(std::string_view input);
void try_amounts(std::string_view input);
void try_task_settings(std::string_view input);

void try_configuration(std::string_view input);
void try_script(std::string_view input);
void try_trace(std::string_view input);
void try_other_programs(std::string_view input);

void try_listings(std::string_view input);
void try_administration(std::string_view input);

void try_requests(std::string_view input);

}  // namespace berth::fuzz
