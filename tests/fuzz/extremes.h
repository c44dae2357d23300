/// The numbers that a fuzzer would take long to put in just the right field.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace berth::fuzz {

/// The story again for each number that one of its requests could have, at each of that number's extremes.
std::vector<std::string> extremes_of(std::string_view text);

}  // namespace berth::fuzz
