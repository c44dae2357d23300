/// Random changes to a story that leave it one, so that the fuzzer's time goes to the handler and not to framing.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace berth::fuzz {

std::string mutate_story(std::string_view text, std::uint32_t seed);

/// The start of one story and the end of another.
std::string splice_stories(std::string_view first, std::string_view second, std::uint32_t seed);

}  // namespace berth::fuzz
