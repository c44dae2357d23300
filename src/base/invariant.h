/// Assertions that stay in release builds: a daemon that restarts from its store is safer than one
/// that goes on with wrong books.
#pragma once

namespace berth {

[[noreturn]] void invariant_broken(const char* condition, const char* file, int line);

}  // namespace berth

#define BERTH_ASSERT(condition) ((condition) ? void() : ::berth::invariant_broken(#condition, __FILE__, __LINE__))
