/// The columns of sacct's output that a replay reads, found by their names in the header.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace berth::sim {

enum class Column : std::uint8_t {
    JobId,
    JobIdRaw,
    User,
    Uid,
    Account,
    Partition,
    Qos,
    State,
    Submit,
    Eligible,
    Start,
    End,
    Elapsed,
    ElapsedRaw,
    Timelimit,
    TimelimitRaw,
    AllocCpus,
    Ncpus,
    ReqCpus,
    AllocNodes,
    Nnodes,
    ReqNodes,
    AllocTres,
    ReqTres,
    ReqMem,
    ReqGres,
    Constraints,
};
inline constexpr std::size_t column_count = std::to_underlying(Column::Constraints) + 1;

inline constexpr std::string_view sacct_hint =
    "make the trace with: sacct -aX --parsable2 -S START -o "
    "JobID,User,Account,Partition,QOS,Submit,Eligible,Start,End,Elapsed,Timelimit,ReqTRES,AllocTRES,Constraints";

/// It points into its line.
class SacctRow {
public:
    bool has(Column column) const { return values_[std::to_underlying(column)].has_value(); }
    /// Empty if the column is missing.
    std::string_view operator[](Column column) const { return values_[std::to_underlying(column)].value_or(""); }

    /// Fails, because the column's value is not `what`.
    std::unexpected<Error> blame(Column column, std::string_view what, std::string hint = {}) const;

private:
    friend class SacctHeader;

    std::array<std::optional<std::string_view>, column_count> values_;
};

class SacctHeader {
public:
    static bool is_header(std::string_view line);
    /// Fails if a column that is needed is missing.
    static Result<SacctHeader> parse(std::string_view line);

    /// sacct does not escape the delimiter, and names and constraints may hold it. So a line with too many values
    /// can be cut in several ways. The likeliest comes first, and there is at least one.
    Result<std::vector<SacctRow>> cut(std::string_view line) const;

private:
    /// `surplus` says how many delimiters are within each column's value.
    SacctRow row_of(const std::vector<std::string_view>& pieces, const std::vector<std::size_t>& surplus) const;

    std::string delimiter_;
    std::vector<std::optional<Column>> columns_;
    std::vector<std::size_t> free_texts_;  // Places in `columns_`.
};

}  // namespace berth::sim
