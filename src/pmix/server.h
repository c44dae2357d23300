/// The PMIx server of a step on one node.
#pragma once

#include "base/fd.h"

namespace berth {

/// Serves until the runner at the other end of `socket` says to finish, or goes.
Result<> serve_pmix(Fd socket);

}  // namespace berth
