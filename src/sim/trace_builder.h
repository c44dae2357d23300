/// The rules that every format shares: which jobs count, for how long they run, and in what order they come.
#pragma once

#include <string_view>
#include <unordered_map>

#include "sim/trace.h"

namespace berth::sim {

/// A job as its source tells of it.
struct Entry {
    std::int64_t number = 0;
    Time submitted;
    Duration run{};
    std::optional<Duration> limit;
    std::optional<Duration> recorded_wait;
    std::int64_t processors = 0;
    std::string_view user;
    std::string_view account;
    const JobRequest* request = nullptr;
};

class TraceBuilder {
public:
    explicit TraceBuilder(std::string name) : trace_{std::move(name)} {}

    void add(const Entry& entry);
    void drop(std::string_view reason, std::int64_t job) { trace_.dropped.add(reason, job); }

    Trace finish(std::optional<std::uint32_t> processors) &&;

private:
    Trace trace_;
    std::unordered_map<std::string, UserIndex> users_;
    std::unordered_map<std::string, AccountIndex> accounts_;
    std::unordered_map<std::string, RequestIndex> requests_;  // By their bytes as messages.
};

inline constexpr std::string_view never_ran = "never started in the trace";
inline constexpr std::string_view unfinished = "had not ended when the trace was taken";

}  // namespace berth::sim
