/// sbatch: submits a batch script.

#include <grp.h>
#include <sys/random.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include <fmt/core.h>

#include "api/client.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/names.h"
#include "request/batch_command.h"
#include "syntax/date.h"

namespace berth::cli {
namespace {

using Form = Rejection::Form;

constexpr Console console{"sbatch"};
constexpr int bad_option = 255;

constexpr const char* usage = R"(Usage: sbatch [OPTION]... [SCRIPT [ARGUMENT]...]
       sbatch [OPTION]... --wrap COMMAND
)";

constexpr const char* summary = R"(
Submits a script, or standard input, to run as a batch job. Options may also be in
#SBATCH lines above its first command. SBATCH_* variables override those lines,
and the command line overrides both.
)";

Environment own_environment() {
    std::size_t count = 0;
    while (::environ[count] != nullptr) ++count;
    return {::environ, count};
}

/// SLURM_EXIT_ERROR lets a script tell sbatch's failure from that of a job which it waited for.
int failure_status() {
    const auto chosen = parse_number<std::uint8_t>(find_variable(own_environment(), "SLURM_EXIT_ERROR").value_or(""));
    return chosen.value_or(0) != 0 ? *chosen : 1;
}

int report(const Rejection& rejection) {
    const Error& error = rejection.error;
    switch (rejection.form) {
        case Form::Usage:
            console.note(error.message);
            return console.fail_bare({"Try \"sbatch --help\" for more information", error.hint}, bad_option);
        case Form::Option: return console.fail(error, bad_option);
        case Form::Request: return console.fail(error, failure_status());
        case Form::Fatal:
            console.note("fatal: " + error.message);
            console.hint(error.hint);
            return 1;
    }
    return 1;
}

int report(const Refusal& refusal, const JobOptions& options) {
    // Slurm's sbatch finds these by itself, before there is a submission to fail.
    if (refusal.denial == Denial::InvalidGres && refusal.preamble.empty())
        return console.fail(to_error(refusal), failure_status());
    if (refusal.denial == Denial::NotSupported && !options.clusters.empty()) {
        return console.fail({fmt::format("No cluster '{}' known by database.", options.clusters[0]), refusal.hint},
                            failure_status());
    }
    if (options.test_only) {
        if (refusal.denial == Denial::InvalidPartition) console.error(refusal.preamble);
        return console.fail_bare({fmt::format("allocation failure: {}", to_string(refusal.denial)), refusal.hint});
    }
    console.error(refusal.preamble);
    return console.fail({fmt::format("Batch job submission failed: {}", to_string(refusal.denial)), refusal.hint},
                        failure_status());
}

void print_help(const JobOptions& options) {
    if (options.version) return print_version();
    std::fputs(usage, stdout);
    std::fputs(options.help ? (summary + describe_job_options(Sbatch)).c_str() : "sbatch --help lists the options.\n",
               stdout);
}

void list_options(const JobOptions& options) {
    console.note("defined options");
    for (const auto& [name, given] : options.given)
        console.note(fmt::format("{:20}: {}", name, given.value.empty() ? "set" : given.value));
    console.note("end of defined options");
}

/// The cluster learns who submits from the kernel, so --uid and --gid work by becoming them.
Parsed<> assume_identity(const std::string& user_name, const std::string& group_name) {
    if (user_name.empty() && group_name.empty()) return {};
    if (::getuid() != 0)
        return reject(Form::Option, fmt::format("--{} only permitted by root user", user_name.empty() ? "gid" : "uid"));

    const auto user = find_user(user_name.empty() ? "0" : user_name);
    if (!user)
        return reject(Form::Option, "Invalid --uid specification", fmt::format("there is no user {}", user_name));
    const auto gid = group_name.empty() ? user->gid : find_group(group_name);
    if (!gid)
        return reject(Form::Option, "Invalid --gid specification", fmt::format("there is no group {}", group_name));

    const std::vector<gid_t> groups = supplementary_groups(*user);
    if (::setgroups(groups.size(), groups.data()) != 0 || ::setgid(*gid) != 0 || ::setuid(user->uid) != 0) {
        return fail_errno(fmt::format("cannot become {}", user->name));
    }
    return {};
}

Result<proto::Request> make_request(const JobOptions& options) {
    std::uint64_t key = 0;
    if (TEMP_FAILURE_RETRY(::getrandom(&key, sizeof key, 0)) < 0) return fail_errno("cannot get a random number");
    proto::Request request;
    proto::Submit& submit = *request.mutable_submit();
    encode(options.submission, *submit.mutable_submission());
    submit.set_key(key);
    submit.set_test_only(options.test_only);
    submit.mutable_clusters()->Add(options.clusters.begin(), options.clusters.end());
    return request;
}

void announce(const proto::Accepted& accepted, const JobOptions& options) {
    if (options.quiet) return;
    // Advice comes first: some tools take the last word that they see for the job's id.
    for (const std::string& line : options.advice) console.advise(line);
    for (const std::string& line : accepted.warnings()) console.advise(line);
    if (options.test_only) {
        console.note(fmt::format("Job {} to start at {} using {} processors on nodes {} in partition {}",
                                 accepted.job(), format_date(Time{Duration{accepted.forecast().start()}}),
                                 accepted.cpus(), accepted.forecast().node_list(), accepted.partition()));
        return;
    }
    std::string line = fmt::format("{}{}", options.parsable ? "" : "Submitted batch job ", accepted.job());
    if (!options.clusters.empty()) line += (options.parsable ? ";" : " on cluster ") + accepted.cluster();
    std::puts(line.c_str());
}

int wait_for(JobId job, Client& client) {
    std::fflush(stdout);
    proto::Request request;
    encode(JobRef{job}, *request.mutable_wait()->add_jobs());
    const auto reply = client.call(request);
    if (!reply) {
        return console.fail(
            {fmt::format("cannot wait for job {}: {}", job, to_string(reply.error().denial)), reply.error().hint},
            failure_status());
    }
    return static_cast<int>(std::min(reply->waited().highest_exit_code(), 255U));
}

}  // namespace

int run_sbatch(Arguments arguments) {
    const auto options = read_batch_command({arguments.begin() + 1, arguments.end()}, own_environment(), wall_clock());
    if (!options) return report(options.error());
    if (options->help || options->usage || options->version) {
        print_help(*options);
        return 0;
    }
    if (options->verbose) list_options(*options);
    if (!options->quiet) {
        for (const std::string& line : options->warnings) console.note(line);
    }

    Client client;  // Finds the cluster of whoever ran the command.
    if (const auto assumed = assume_identity(options->user, options->group); !assumed) return report(assumed.error());
    const auto request = make_request(*options);
    if (!request) return report(request.error());
    const auto reply = client.call(*request);
    if (!reply) {
        const int status = report(reply.error(), *options);
        for (const std::string& line : options->advice) console.advise(line);
        return status;
    }

    announce(reply->accepted(), *options);
    return options->wait && !options->test_only ? wait_for(JobId{reply->accepted().job()}, client) : 0;
}

}  // namespace berth::cli
