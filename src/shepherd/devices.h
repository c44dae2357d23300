/// A job's part of its host's devices. The host may serve several nodes, and the job may have a share of any of them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "contain/device_filter.h"
#include "model/job.h"
#include "proto/agent.pb.h"

namespace berth {

struct HostDevices {
    std::span<const proto::Fittings> fittings;  // Of all the host's real nodes.
    std::span<const NodeShare> shares;          // The job's.

    /// A file that several devices need, as the parts of one GPU do, is open to a job that has any of them.
    std::vector<Device> of_others() const;

    /// What a driver calls `gpus`, which are by the numbers of `node`. It counts those of the host that a process may
    /// open. An emulated node's stay as they are.
    IndexSet as_driver_counts(const std::string& node, const IndexSet& gpus, bool are_others_hidden) const;
};

}  // namespace berth
