/// What a command's job options add up to, and how reading them fails.
#pragma once

#include <cstdint>
#include <expected>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "model/step.h"
#include "request/launch_options.h"

namespace berth {

/// A failure in the form that Slurm gives it, since scripts match both its line and its status.
struct Rejection {
    enum class Form : std::uint8_t {
        Usage,       // "COMMAND: TEXT" and a pointer to --help; status 255.
        Option,      // "COMMAND: error: TEXT"; status 255.
        Request,     // "COMMAND: error: TEXT"; status 1.
        Submission,  // The same, after the command's words for a job that is refused.
        Fatal,       // "COMMAND: fatal: TEXT"; status 1.
    };

    Rejection(Error cause, Form how = Form::Request) : error{std::move(cause)}, form{how} {}

    Error error;
    Form form;
};

template <class T = void>
using Parsed = std::expected<T, Rejection>;

inline std::unexpected<Rejection> reject(Rejection::Form form, std::string message, std::string hint = {}) {
    return std::unexpected{Rejection{{std::move(message), std::move(hint)}, form}};
}

/// Where an option was given. A later source overrides an earlier one.
enum class Source : std::uint8_t { Script, Environment, CommandLine };

/// The commands that take job options. As bits, for a row of the table to name several.
enum JobCommand : std::uint8_t { Sbatch = 1, Salloc = 2, Srun = 4 };

struct JobOptions {
    JobCommand command = Sbatch;
    Time now;  // What --begin and --deadline count from.
    Submission submission;
    StepRequest step;  // srun's.
    LaunchOptions launch;

    // These become part of the submission once every option is known.
    std::optional<std::string> wrap;
    std::string node_file;
    std::string hint;
    bool has_node_shape = false;  // -B was given.
    std::uint32_t mail_events = 0;
    std::string export_list;
    std::string export_file;
    std::uint32_t propagated_limits = ~0U;         // A bit for each RLIMIT_* number.
    std::map<std::string, std::string> variables;  // For the job's environment.

    // These steer the command itself.
    std::vector<std::string> clusters;
    std::string user;
    std::string group;
    bool parsable = false;
    bool quiet = false;
    bool verbose = false;
    bool test_only = false;
    bool wait = false;
    bool help = false;
    bool usage = false;
    bool version = false;

    struct Given {
        std::string value;
        Source source;
    };
    std::map<std::string_view, Given> given;  // The last use of each option, by its long name.

    std::vector<std::string> warnings;  // Lines that Slurm prints too.
    std::vector<std::string> advice;    // For a terminal only.

    ResourceRequest& resources() { return submission.request.resources; }

    bool is_answered() const { return help || usage || version; }

    std::optional<Source> source_of(std::string_view name) const {
        const auto found = given.find(name);
        return found == given.end() ? std::nullopt : std::optional{found->second.source};
    }
};

}  // namespace berth
