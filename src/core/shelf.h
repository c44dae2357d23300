/// Folds the parts of jobs again that have been unpacked, but for the latest.
#pragma once

#include <deque>

#include "api/convert.h"

namespace berth {

template <class Part>
class Shelf final : public Unpacker<Part> {
public:
    Shelf() = default;
    Shelf(const Shelf&) = delete;

    void take(const Packed<Part>& part) {
        if (part.entrust(*this) && part.is_unpacked()) open_.push_back(part);
    }

    /// No reference to a part may be held across this.
    void tidy() {
        for (; open_.size() > left_open; open_.pop_front()) open_.front().fold();
    }

private:
    static constexpr std::size_t left_open = 1024;

    Part unpack(const Packed<Part>& part) override {
        open_.push_back(part);
        return unpacker<Part>().unpack(part);
    }

    std::deque<Packed<Part>> open_;
};

}  // namespace berth
