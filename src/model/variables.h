/// The environment variables that describe a job, as salloc's command, a batch script and a task get them.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/job.h"

namespace berth {

class Variables {
public:
    /// `entries` are "NAME=value", each ending in a zero byte. Of two with one name, the later counts.
    explicit Variables(std::string_view entries);

    std::string_view get(std::string_view name) const;

    /// Empty text removes the variable.
    void set(std::string_view name, std::string_view text);
    void set(std::string_view name, std::int64_t number);
    void set(std::string_view name, Mebibytes size) { set(name, size.count()); }
    template <class T>
    void set(std::string_view name, const std::optional<T>& value) {
        value ? set(name, *value) : set(name, "");
    }
    /// Sets a variable from "NAME=value", even to empty text.
    void put(std::string_view entry);

    std::vector<std::string> entries() const;

private:
    std::map<std::string, std::string, std::less<>> values_;
};

/// Sets or removes each variable that describes a job that has started, so that one submitted from
/// another keeps none of that one's.
void describe_job(Variables& variables, const Job& job);

/// "36(x2),24".
std::string fold_counts(std::span<const std::uint32_t> counts);

}  // namespace berth
