/// An amount of memory or disk, in Slurm's unit.
#pragma once

#include <compare>
#include <cstdint>

namespace berth {

class Mebibytes {
public:
    constexpr Mebibytes() = default;
    constexpr explicit Mebibytes(std::int64_t count) : count_{count} {}

    constexpr std::int64_t count() const { return count_; }
    constexpr auto operator<=>(const Mebibytes&) const = default;

    constexpr Mebibytes& operator+=(Mebibytes other) { return *this = *this + other; }
    constexpr Mebibytes& operator-=(Mebibytes other) { return *this = *this - other; }
    friend constexpr Mebibytes operator+(Mebibytes a, Mebibytes b) { return Mebibytes{a.count_ + b.count_}; }
    friend constexpr Mebibytes operator-(Mebibytes a, Mebibytes b) { return Mebibytes{a.count_ - b.count_}; }
    friend constexpr Mebibytes operator*(Mebibytes a, std::int64_t times) { return Mebibytes{a.count_ * times}; }
    friend constexpr std::int64_t operator/(Mebibytes a, Mebibytes b) { return a.count_ / b.count_; }

private:
    std::int64_t count_ = 0;
};

}  // namespace berth
