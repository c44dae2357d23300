/// A request of Berth's own, for whose failure Slurm has no line.
#pragma once

#include "cli/queries.h"

namespace berth::cli {

inline Result<proto::Reply> ask_controller(const proto::Request& request) {
    const Verdict<proto::Reply> reply = Client{}.call(request);
    if (!reply && reply.error().denial == Denial::Failed) return fail(reply.error().hint);
    return or_fail("", reply);
}

}  // namespace berth::cli
