/// Reading a trace in whichever format it is.
#pragma once

#include "base/result.h"
#include "sim/trace.h"

namespace berth::sim {

/// Plain or gzip, whatever its name. "-" is standard input.
Result<Trace> read_trace(const std::string& path);

Result<Trace> parse_trace(std::string text, const std::string& name);

}  // namespace berth::sim
