/// A daemon's log, on standard error. It keeps spdlog's headers out of the other files.
#pragma once

#include <string_view>

namespace berth::log {

void info(std::string_view text);
void warn(std::string_view text);
void error(std::string_view text);

}  // namespace berth::log
