/// Which of a step's CPUs and GPUs on a node each of its tasks there gets. No I/O.
#pragma once

#include "base/result.h"
#include "model/step.h"
#include "proto/agent.pb.h"
#include "proto/tasks.pb.h"

namespace berth {

/// By the kernel's numbers, or empty to leave the task unbound. `local` is its place among the node's tasks.
Result<IndexSet> cpus_for_task(const proto::Binding& binding, const StepShare& share, std::uint32_t cpus_per_task,
                               std::uint32_t local, const proto::Fittings& fittings, bool binds_by_default);

/// Some of `gpus`, which are the step's on the node.
Result<IndexSet> gpus_for_task(const proto::Binding& binding, const IndexSet& gpus, std::uint32_t local);

/// "0x3" for 0 and 1.
std::string mask_of(const IndexSet& numbers);

}  // namespace berth
