/// The node's end of sbcast.
#pragma once

#include "base/fd.h"
#include "syntax/file_pattern.h"

namespace berth {

/// Runs as the job's owner. The file appears whole or not at all.
void receive_file(Fd socket, const PatternValues& values);

}  // namespace berth
