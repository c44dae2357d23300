/// Moments as Slurm reads and writes them, in the local time zone.
#pragma once

#include <ctime>
#include <string>
#include <string_view>

#include "base/result.h"
#include "base/time.h"

namespace berth {

/// Which day a bare time of day, such as "16:00" or "noon", falls on, and which year a date without one.
enum class Tense { Future, Past };

/// "2099-03-04T05:06", "now+90minutes", "tomorrow", "4pm", "12/31/27" and their like.
Result<Time> parse_date(std::string_view text, Time now, Tense tense);

/// "2099-03-04T05:06:07".
std::string format_date(Time time);

/// The calendar and the clock at that moment.
std::tm local_fields(Time time);

}  // namespace berth
