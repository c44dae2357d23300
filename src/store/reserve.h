/// A file beside the store that holds room for it, so that no other program can take the last of the disk.
#pragma once

#include <cstdint>
#include <string>

#include "base/result.h"

namespace berth {

class Reserve {
public:
    explicit Reserve(const std::string& store_file) : path_{store_file + "-reserve"} {}

    /// Sizes it for recording the ends of so many jobs. Fails unless the disk has a margin beyond that.
    Result<> keep_for(std::size_t jobs) const;

    /// Twice as much for each failure that there has been. Returns whether any was left.
    bool give_up_some(int failures) const;

private:
    std::uintmax_t size() const;

    std::string path_;
};

}  // namespace berth
