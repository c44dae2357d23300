#include "sim/trace_builder.h"

#include <algorithm>
#include <utility>

#include "api/convert.h"
#include "base/text.h"

namespace berth::sim {
namespace {

/// Far enough for any real date, and near enough that no sum of times overflows.
constexpr Time latest_submission{10 * unlimited};

template <class Index, class Value>
Index intern(std::unordered_map<std::string, Index>& places, const std::string& key, std::vector<Value>& values,
             const Value& value) {
    const auto [place, is_new] = places.try_emplace(key, static_cast<Index>(values.size()));
    if (is_new) values.push_back(value);
    return place->second;
}

std::optional<std::string_view> flaw_of(const Entry& entry) {
    if (entry.submitted < Time{}) return "no submit time";
    if (entry.run <= 0s) return "no run time";
    if (entry.processors <= 0) return "no processors";
    if (std::cmp_greater(entry.processors, max_count)) return "more processors than a job may have";
    if (entry.submitted > latest_submission || std::min(entry.run, entry.limit.value_or(entry.run)) >= unlimited)
        return "a time out of range";
    return std::nullopt;
}

}  // namespace

void TraceBuilder::add(const Entry& entry) {
    if (const auto flaw = flaw_of(entry)) return drop(*flaw, entry.number);
    const std::string user{entry.user.empty() ? "unknown" : entry.user};
    const std::string account = to_lower(entry.account);
    TraceJob job{.number = entry.number,
                 .submitted = entry.submitted,
                 .run = std::min(entry.run, entry.limit.value_or(entry.run)),
                 .processors = static_cast<std::uint32_t>(entry.processors),
                 .user = intern(users_, user, trace_.users, user),
                 .account = intern(accounts_, account, trace_.accounts, account)};
    if (entry.limit) job.limit = std::min(*entry.limit, unlimited);
    if (entry.recorded_wait >= 0s && entry.recorded_wait < unlimited) job.recorded_wait = entry.recorded_wait;
    if (entry.request != nullptr) {
        proto::JobRequest message;
        encode(*entry.request, message);
        job.request = intern(requests_, message.SerializeAsString(), trace_.requests, *entry.request);
    }
    trace_.jobs.push_back(job);
}

Trace TraceBuilder::finish(std::optional<std::uint32_t> processors) && {
    trace_.processors = processors;
    const auto order = [](const TraceJob& job) { return std::pair{job.submitted, job.number}; };
    if (!std::ranges::is_sorted(trace_.jobs, {}, order)) std::ranges::stable_sort(trace_.jobs, {}, order);
    return std::move(trace_);
}

}  // namespace berth::sim
