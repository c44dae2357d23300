/// Puts a trace's jobs into the requests that sbatch would send.
#pragma once

#include <vector>

#include "proto/agent.pb.h"
#include "sim/machine.h"

namespace berth::sim {

class Submitter {
public:
    Submitter(const Trace& trace, const Machine& machine);

    /// Fills in the caller and the request.
    void describe(const TraceJob& job, proto::Relayed& relayed);

private:
    const Trace& trace_;
    bool is_pool_;
    proto::Request plain_;
    std::vector<proto::Request> detailed_;  // For each of the trace's requests.
};

}  // namespace berth::sim
