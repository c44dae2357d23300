/// What tests do with a Result.
#pragma once

#include <stdexcept>
#include <string>

#include "base/result.h"

namespace berth {

/// The message alone.
template <class T>
std::string error_of(const Result<T>& result) {
    return result ? "no failure" : result.error().message;
}

/// The message and the hint.
template <class T>
std::string failure_of(const Result<T>& result) {
    return result ? "no failure" : result.error().message + '\n' + result.error().hint;
}

template <class T>
T must(Result<T> result) {
    if (!result) throw std::runtime_error{failure_of(result)};
    if constexpr (!std::is_void_v<T>) return std::move(*result);
}

}  // namespace berth
