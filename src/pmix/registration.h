/// Starts the PMIx library's server, and tells it the step's layout.
#pragma once

#include <pmix_server.h>

#include "base/result.h"
#include "model/step.h"
#include "proto/pmix.pb.h"

namespace berth {

/// The library calls `module` from a thread of its own.
Result<proto::PmixReady> start_pmix(const proto::PmixSetup& setup, const Step& step, pmix_server_module_t& module);

pmix_proc_t proc_of(const proto::PmixSetup& setup, std::uint32_t rank);

}  // namespace berth
