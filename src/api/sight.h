/// Whose jobs or use a caller may see.
#pragma once

#include <set>
#include <string>

#include "model/job.h"

namespace berth {

struct Sight {
    bool is_limited = false;
    Uid uid{};
    std::set<std::string> accounts;  // Those that the caller coordinates.

    bool sees(const Job& job) const {
        return !is_limited || job.owner().uid == uid || accounts.contains(job.request().account);
    }
};

}  // namespace berth
