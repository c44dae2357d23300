/// Sets of small numbers, kept as ranges: the tasks of an array, the CPUs or GPUs of a job.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace berth {

class IndexSet {
public:
    /// `first`, `first + step`, ... up to and including `last`, which is itself a member.
    struct Run {
        std::uint32_t first = 0;
        std::uint32_t last = 0;
        std::uint32_t step = 1;
    };

    /// One above the highest index that may be written.
    static constexpr std::uint32_t limit = 4'000'001;

    IndexSet() = default;
    explicit IndexSet(Run run);

    /// "1-3,7,10-20:5", in any order and with any overlap. Empty text gives the empty set.
    static Result<IndexSet> parse(std::string_view text);

    bool empty() const { return runs_.empty(); }
    std::uint32_t size() const;
    std::uint32_t front() const { return runs_.front().first; }
    std::uint32_t back() const { return runs_.back().last; }
    bool contains(std::uint32_t index) const;
    std::span<const Run> runs() const { return runs_; }
    std::vector<std::uint32_t> to_vector() const;

    void insert(std::uint32_t index);
    /// For a run that starts above every member.
    void append(Run run);
    void erase(std::uint32_t index);

    IndexSet operator|(const IndexSet& other) const;
    IndexSet operator&(const IndexSet& other) const;
    IndexSet operator-(const IndexSet& other) const;
    bool operator==(const IndexSet& other) const;

    /// As Slurm prints an array's tasks, which `parse` reads back: "1-3,7", "0,4,8", "0-80:4".
    std::string to_string() const;
    /// Every member: "1,2,3,7".
    std::string to_list() const;

private:
    std::vector<Run> runs_;  // Ascending: each starts after the one before it has ended.
};

}  // namespace berth
