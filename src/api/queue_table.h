/// The table of queues, as the status file and `berth status` both show it.
#pragma once

#include <string>

#include "base/time.h"
#include "proto/client.pb.h"

namespace berth {

/// A line with the cluster's name and the time, and then a row for each of the view's queues.
std::string format_queue_table(const proto::ClusterView& view, Time now);

}  // namespace berth
