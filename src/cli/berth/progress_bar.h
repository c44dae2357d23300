/// The line on a terminal that shows how a transfer is getting on.
#pragma once

#include <chrono>
#include <deque>
#include <string>

#include "model/transfer.h"

namespace berth::cli {

class ProgressBar {
public:
    using Instant = std::chrono::steady_clock::time_point;

    /// "[#######.......]  50%  512.0 MiB  98.5 MiB/s  0:05 left". The speed is that of the last few seconds.
    std::string line(const TransferProgress& progress, std::size_t copies, Instant now);

private:
    std::deque<std::pair<Instant, TransferProgress>> recent_;
};

}  // namespace berth::cli
