/// The files of node names that --nodefile, --nodelist and --exclude may name.
#pragma once

#include "request/job_options.h"

namespace berth {

/// Puts each file's names in its place in the request, in their order and with their repetitions.
Result<> read_node_files(JobOptions& options);

}  // namespace berth
