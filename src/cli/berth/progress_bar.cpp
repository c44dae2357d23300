#include "cli/berth/progress_bar.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "syntax/duration.h"

namespace berth::cli {
namespace {

constexpr std::size_t bar_width = 20;
constexpr auto speed_window = 5s;

std::string in_units(double bytes) {
    constexpr std::array units{"KiB", "MiB", "GiB", "TiB"};
    std::size_t unit = 0;
    for (bytes /= 1024; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
    return fmt::format("{:.1f} {}", bytes, units[unit]);
}

}  // namespace

std::string ProgressBar::line(const TransferProgress& progress, std::size_t copies, Instant now) {
    const bool is_copying = progress.phase == TransferPhase::Copying;
    std::erase_if(recent_, [&](const auto& sample) {
        return !is_copying || sample.first + speed_window < now || sample.second.copy != progress.copy ||
               sample.second.bytes > progress.bytes;
    });
    recent_.emplace_back(now, progress);

    const std::uint32_t percent = progress.phase == TransferPhase::Verifying ? 100 : std::min(progress.percent, 100U);
    const auto bytes = static_cast<double>(progress.bytes);
    std::string text =
        fmt::format("{}[{:.<{}}] {:3}%  {}", copies > 1 ? fmt::format("{}/{} ", progress.copy + 1, copies) : "",
                    std::string(percent * bar_width / 100, '#'), bar_width, percent, in_units(bytes));
    if (progress.phase == TransferPhase::Verifying) return text + "  verifying checksums";
    if (!is_copying) return fmt::format("{}  will retry, after {}", text, counted(progress.failures, "failure"));

    const auto& [then, earlier] = recent_.front();
    if (earlier.bytes == progress.bytes || then == now) return text;
    const double speed =
        (bytes - static_cast<double>(earlier.bytes)) / std::chrono::duration<double>{now - then}.count();
    text += fmt::format("  {}/s", in_units(speed));
    if (percent == 0) return text;
    const Duration left{static_cast<std::int64_t>(bytes * (100 - percent) / percent / speed)};
    return fmt::format("{}  {} left", text, format_duration(left));
}

}  // namespace berth::cli
