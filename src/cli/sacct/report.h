/// sacct's listing: the history in, a few jobs at a time, and text out.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/sacct/fields.h"
#include "cli/sacct/options.h"

namespace berth::cli::sacct {

using Table = RuledTable<Field>;

/// The columns that a value of --format picks from `known`, which must outlive them.
Result<std::vector<Table::Column>> choose_columns(std::string_view command, std::span<const Field> known,
                                                  std::string_view format);

Result<Table> compile_table(const Options& options);

bool needs(const Table& table, Need need);

/// The text of --helpformat.
std::string list_fields(std::span<const Field> known);

/// Holds no more than the records of one submission, which it puts in the order of their tasks.
class Report {
public:
    /// All of these must outlive the report.
    Report(const Options& options, const Table& table, const Context& context, Interval window)
        : options_{options}, table_{table}, context_{context}, window_{window} {}

    /// Takes jobs in the order of their submissions, and appends the lines that are settled.
    void add(std::span<Job> jobs, std::string& out);

    /// Appends the lines that are left.
    void finish(std::string& out);

private:
    bool is_chosen(const Job& job) const;
    void append_job(const Job& job, std::string& out) const;

    const Options& options_;
    const Table& table_;
    const Context& context_;
    Interval window_;
    std::vector<Job> submission_;
};

}  // namespace berth::cli::sacct
