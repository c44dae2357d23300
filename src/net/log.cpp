#include "net/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "base/text.h"

namespace berth::log {
namespace {

void write(spdlog::level::level_enum level, std::string_view text) {
    static spdlog::logger logger{"", std::make_shared<spdlog::sinks::stderr_sink_mt>()};
    for (const std::string_view line : split(text, '\n')) logger.log(level, printable(line));
}

}  // namespace

void info(std::string_view text) { write(spdlog::level::info, text); }
void warn(std::string_view text) { write(spdlog::level::warn, text); }
void error(std::string_view text) { write(spdlog::level::err, text); }

}  // namespace berth::log
