/// squeue's listing: jobs in, text out.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/squeue/fields.h"
#include "cli/squeue/options.h"
#include "cli/table/order.h"

namespace berth::cli::squeue {

class Report {
public:
    /// Fails if a sort key names no field. `options` must outlive the report.
    static Result<Report> compile(const Options& options);

    /// Slurm's complaint about each part of the format that names no field.
    std::vector<std::string> complaints() const;

    bool needs(Need need) const;

    /// Appends to `out`, and calls `flush` with it after each row.
    void write(std::span<const Job> jobs, const Context& context, std::string& out, void (*flush)(std::string&)) const;

private:
    struct Key {
        const Field* field;
        bool descending;
    };

    Report(const Options& options, std::span<const Field> fields)
        : options_{options}, layout_{options.chosen_format(), fields} {}

    void add_steps(const Job& job, const Context& context, std::vector<Row>& rows) const;
    void add_rows(const Job& job, const Context& context, std::vector<Row>& rows) const;
    std::vector<std::uint32_t> sorted(std::span<const Row> rows) const;

    const Options& options_;
    Layout<Field> layout_;
    std::vector<Key> keys_;
};

}  // namespace berth::cli::squeue
