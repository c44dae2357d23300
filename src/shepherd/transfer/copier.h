/// A transfer's work, in a process that is its owner: each copy is tried until it is whole, and then verified.
/// One that fails does not keep the others from being made.
#pragma once

#include <span>

#include "base/fd.h"
#include "model/job.h"

namespace berth {

/// Keeps the file `progress` up to date. SIGTERM must be blocked: it ends the work once rsync has put away what it has.
Result<> make_copies(std::span<const Copy> copies, const Identity& owner, const Fd& progress);

TransferProgress read_progress(const Fd& progress);

}  // namespace berth
