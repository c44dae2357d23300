/// A benchmark that meets any failure stops.
#pragma once

#include <cstdlib>

#include <fmt/core.h>

#include "base/fd.h"

namespace berth::load {

[[noreturn]] inline void give_up(std::string_view cause) {
    fmt::print(stderr, "load: {}\n", cause);
    std::_Exit(1);
}

template <class T>
T must(Result<T> result) {
    if (!result) give_up(result.error().message);
    return *std::move(result);
}

}  // namespace berth::load
