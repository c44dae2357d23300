#include "sim/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

#include <fmt/core.h>

#include "base/text.h"
#include "base/time.h"
#include "sim/figures.h"

namespace berth::sim {
namespace {

constexpr std::size_t bar_width = 20;
constexpr auto between_draws = 100ms;

/// A line that wrapped could not be drawn over.
void draw(std::string_view line) {
    winsize size{};
    if (::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) line = line.substr(0, size.ws_col - 1);
    std::fputs(fmt::format("\r{}\x1b[K", printable(line)).c_str(), stderr);
}

}  // namespace

Progress::Progress(std::string label, std::size_t jobs)
    : label_{std::move(label)}, jobs_{jobs}, is_watched_{::isatty(STDERR_FILENO) != 0} {}

Progress::~Progress() {
    if (is_watched_) draw("");
}

void Progress::show(std::size_t done) {
    if (!is_watched_ || std::chrono::steady_clock::now() < next_draw_) return;
    next_draw_ = std::chrono::steady_clock::now() + between_draws;
    draw(fmt::format("[{:.<{}}] {:3}%  {} of {} jobs  {}", std::string(done * bar_width / jobs_, '#'), bar_width,
                     done * 100 / jobs_, format_count(done), format_count(jobs_), label_));
}

}  // namespace berth::sim
