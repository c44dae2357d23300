#include "cli/job_front_end.h"

#include <sys/random.h>
#include <unistd.h>

#include <fmt/core.h>

#include "base/process.h"
#include "base/text.h"
#include "cli/manual/guide.h"
#include "cli/names.h"
#include "cli/terminal.h"
#include "syntax/date.h"

namespace berth::cli {
namespace {

using Form = Rejection::Form;

constexpr int bad_option = 255;

OptionGuide guide_to(const JobOption& row, JobCommand command) {
    OptionGuide option{
        {row.name}, row.letter, row.argument.name, row.argument.kind == JobOption::Argument::Kind::Optional, row.help};
    for (const std::string_view item : split(row.variables, ',')) {
        if (std::string name = variable_for(command, item); !name.empty()) option.variables.push_back(std::move(name));
    }
    option.effect = row.effect;
    return option;
}

}  // namespace

bool JobFrontEnd::describe(Arguments arguments) const {
    if (!is_guide_query(arguments)) return false;
    constexpr std::string_view options_mark = "[OPTION]... ";
    Guide guide{.command = name, .about = summary, .passes_arguments_on = true};
    for (const std::string_view line : split(trim(usage), '\n'))
        guide.usages.emplace_back(line.substr(line.find(options_mark) + options_mark.size()));
    for (const JobOption& row : job_option_table()) {
        if ((row.commands & command) != 0) guide.options.push_back(guide_to(row, command));
    }
    answer_guide_query(guide, arguments);
    return true;
}

bool JobFrontEnd::answer(const JobOptions& options) const {
    if (options.version) {
        print_version();
    } else if (options.help) {
        print(fmt::format("{}{}{}", usage, summary, describe_job_options(command)));
    } else if (options.usage) {
        print(fmt::format("{}{} --help lists the options.\n", usage, name));
    }
    if (options.is_answered()) return true;

    if (options.verbose) {
        console.note("defined options");
        for (const auto& [option, given] : options.given)
            console.note(fmt::format("{:20}: {}", option, given.value.empty() ? "set" : given.value));
        console.note("end of defined options");
    }
    if (!options.quiet) {
        for (const std::string& line : options.warnings) console.note(line);
    }
    return false;
}

int JobFrontEnd::report(const Rejection& rejection) const {
    const Error& error = rejection.error;
    switch (rejection.form) {
        case Form::Usage:
            console.note(error.message);
            return console.fail_bare({fmt::format("Try \"{} --help\" for more information", name), error.hint},
                                     bad_option);
        case Form::Option: return console.fail(error, bad_option);
        case Form::Request: return console.fail(error, failure_status());
        case Form::Submission:
            return console.fail({fmt::format("{}: {}", refusal_lead, error.message), error.hint}, failure_status());
        case Form::Fatal:
            console.note("fatal: " + error.message);
            console.hint(error.hint);
            return 1;
    }
    return 1;
}

int JobFrontEnd::report(const Refusal& refusal, const JobOptions& options) const {
    // Slurm's commands find these by themselves, before there is a submission to fail.
    if (refusal.denial == Denial::InvalidGres && refusal.preamble.empty()) return report(to_error(refusal));
    if (refusal.denial == Denial::NotSupported && !options.clusters.empty())
        return report(Error{fmt::format("No cluster '{}' known by database.", options.clusters[0]), refusal.hint});
    if (options.test_only) {
        if (refusal.denial == Denial::InvalidPartition || refusal.denial == Denial::BreaksPolicy)
            console.error(refusal.preamble);
        return console.fail_bare({fmt::format("allocation failure: {}", to_string(refusal.denial)), refusal.hint});
    }
    console.error(refusal.preamble);
    return report({to_error(refusal), Form::Submission});
}

Environment own_environment() {
    std::size_t count = 0;
    while (::environ[count] != nullptr) ++count;
    return {::environ, count};
}

int failure_status(std::string_view variable) {
    const auto chosen = parse_number<std::uint8_t>(find_variable(own_environment(), variable).value_or(""));
    return chosen.value_or(0) != 0 ? *chosen : 1;
}

Parsed<> assume_identity(const JobOptions& options) {
    if (options.user.empty() && options.group.empty()) return {};
    if (::getuid() != 0) {
        return reject(Form::Option,
                      fmt::format("--{} only permitted by root user", options.user.empty() ? "gid" : "uid"));
    }
    const auto user = find_user(options.user.empty() ? "0" : options.user);
    if (!user)
        return reject(Form::Option, "Invalid --uid specification", fmt::format("there is no user {}", options.user));
    const auto gid = options.group.empty() ? user->gid : find_group(options.group);
    if (!gid)
        return reject(Form::Option, "Invalid --gid specification", fmt::format("there is no group {}", options.group));

    std::vector<Gid> groups;
    for (const gid_t each : supplementary_groups(*user)) groups.push_back(Gid{each});
    BERTH_TRY(become_user(user->name, Uid{user->uid}, Gid{*gid}, groups));
    return {};
}

Result<std::uint64_t> random_key() {
    std::uint64_t key = 0;
    if (TEMP_FAILURE_RETRY(::getrandom(&key, sizeof key, 0)) < 0) return fail_errno("cannot get a random number");
    return key;
}

Result<proto::Request> submit_request(const JobOptions& options) {
    proto::Request request;
    proto::Submit& submit = *request.mutable_submit();
    encode(options.submission, *submit.mutable_submission());
    if (options.command != Sbatch) submit.mutable_submission()->clear_payload();
    submit.set_key(BERTH_TRY(random_key()));
    submit.set_test_only(options.test_only);
    submit.mutable_clusters()->Add(options.clusters.begin(), options.clusters.end());
    return request;
}

std::string forecast_line(const proto::Accepted& accepted) {
    return fmt::format("Job {} to start at {} using {} processors on nodes {} in partition {}", accepted.job(),
                       format_date(Time{Duration{accepted.forecast().start()}}), accepted.cpus(),
                       accepted.forecast().node_list(), accepted.partition());
}

}  // namespace berth::cli
