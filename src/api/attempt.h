/// The name of one run of a job, as a value.
#pragma once

#include <compare>
#include <cstdint>

#include "base/ids.h"
#include "proto/job.pb.h"

namespace berth {

struct Attempt {
    JobId job{};
    std::uint32_t restarts = 0;

    static Attempt from(const proto::Attempt& message) { return {JobId{message.job()}, message.restarts()}; }

    void to(proto::Attempt& message) const {
        message.set_job(std::to_underlying(job));
        message.set_restarts(restarts);
    }

    auto operator<=>(const Attempt&) const = default;
};

}  // namespace berth
