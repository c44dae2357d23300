/// Finding the uses of job options in words and in variables, and applying them.
#pragma once

#include <getopt.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "request/option_table.h"

namespace berth {

/// "NAME=value" for each variable of a process.
using Environment = std::span<const char* const>;

/// The value of a variable, if it is set.
std::optional<std::string_view> find_variable(Environment environment, std::string_view name);

/// The name that `command` reads for an item of an option's `variables`, or nothing if that is another's.
std::string variable_for(JobCommand command, std::string_view item);

/// Reads words by `getopt_long`'s rules, and so shares its state: one thread at a time.
class OptionScanner {
public:
    explicit OptionScanner(JobCommand command);

    /// Appends the options that open `words` to `uses`, and returns the words after them.
    Parsed<std::span<std::string>> scan(std::span<std::string> words, Source source, const std::string& origin,
                                        std::vector<OptionUse>& uses) const;

    void scan(Environment environment, std::vector<OptionUse>& uses) const;

private:
    const JobOption& row(int code) const;
    Error complaint(int code, std::string_view word) const;

    JobCommand command_;
    std::string letters_;
    std::vector<::option> names_;
};

/// Whether `name` is that of one of sbatch's long options, or the start of one.
bool starts_long_option(std::string_view name);

bool has_option(std::span<const OptionUse> uses, std::string_view name);

/// With nothing applied but a request for help or the version, which no other option may keep from an answer.
JobOptions initial_options(JobCommand command, std::span<const OptionUse> typed, Time now);

/// Applies the uses in order, so that the last of an option wins.
Parsed<> apply_options(std::span<const OptionUse> uses, JobOptions& options);

/// Opens the hint with "ORIGIN: ". Without a hint, the message is repeated there.
std::unexpected<Rejection> located(Rejection rejection, std::string_view origin);

}  // namespace berth
