/// berth why and berth wait: the questions about jobs that Slurm has no command for.

#include <thread>

#include <fmt/core.h>

#include "api/client.h"
#include "api/convert.h"
#include "base/text.h"
#include "cli/berth/subcommands.h"
#include "cli/queries.h"
#include "cli/selection.h"
#include "model/past.h"

namespace berth::cli {
namespace {

constexpr Synopsis why_synopsis{"berth why", "JOB...",
                                "Says what keeps a job waiting and when it should start, or how it ended.\nA job is "
                                "123, or 123_4 for a task of an array.",
                                true};
constexpr Synopsis wait_synopsis{"berth wait", "[JOB...]",
                                 "Returns when all of the jobs have ended. Exits with 1 unless all completed.", true};

struct WaitOptions : Invocation {
    bool is_for_all = false;
};

constexpr auto wait_flags = std::to_array<Flag<WaitOptions>>({
    {{"all", 0, "", "instead, return when the cluster has no job left, however they ended"},
     set<&WaitOptions::is_for_all>},
});

Result<std::vector<JobRef>> parse_refs(const std::vector<std::string>& words) {
    auto refs = parse_job_refs(join(words, ","));
    if (!refs) return fail(fmt::format("\"{}\" is not a job id", refs.error().message), refs.error().hint);
    if (refs->empty()) return fail("no job is named");
    return refs;
}

Result<int> why(const Invocation& options) {
    Client client;
    for (const JobRef& ref : BERTH_TRY(parse_refs(options.operands)))
        fmt::print("{}", BERTH_TRY(or_fail("", explain_job(client, ref))));
    return 0;
}

std::string describe_failure(const Job& job) {
    const ExitStatus exit = job.ending->exit;
    std::string text = fmt::format("{} {}", display_id(job), to_string(job.state));
    if (job.state != JobState::Failed) return text;
    if (!job.ending->explanation.empty()) return fmt::format("{}: {}", text, job.ending->explanation);
    return exit.signal != 0 ? fmt::format("{}: killed by {}", text, signal_name(static_cast<int>(exit.signal)))
                            : fmt::format("{}: exit code {}", text, exit.code);
}

Result<int> wait_for_all() {
    for (Client client;; std::this_thread::sleep_for(50ms)) {
        const proto::Pong pong = BERTH_TRY(or_fail("", ping(client)));
        if (pong.waiting_jobs() + pong.running_jobs() == 0) return 0;
    }
}

Result<int> wait(const WaitOptions& options) {
    if (options.is_for_all != options.operands.empty()) {
        return Console{"berth"}.fail(
            {options.is_for_all ? "berth wait --all takes no JOB" : "berth wait needs JOB... or --all",
             "`berth wait --help` says how to use it"},
            bad_usage);
    }
    if (options.is_for_all) return wait_for_all();
    proto::Request request;
    for (const JobRef& ref : BERTH_TRY(parse_refs(options.operands))) encode(ref, *request.mutable_wait()->add_jobs());
    Client client;
    const proto::Waited waited = BERTH_TRY(or_fail("", client.call(request))).waited();

    fmt::print("{} completed", counted(static_cast<std::int64_t>(waited.completed()), "job"));
    if (waited.unsuccessful() == 0) {
        fmt::print(".\n");
        return 0;
    }
    fmt::print(", and {} did not:\n", waited.unsuccessful());
    std::vector<Job> examples;
    decode_jobs(waited.examples(), examples);
    std::uint64_t unnamed = waited.unsuccessful();
    for (const Job& job : examples) {
        fmt::print("  {}\n", printable(describe_failure(job)));
        unnamed -= task_count(job);
    }
    if (unnamed > 0) fmt::print("  and {} more\n", unnamed);
    return 1;
}

}  // namespace

int run_why(Arguments arguments) { return run_subcommand<Invocation>(why_synopsis, {}, arguments, why); }
int run_wait(Arguments arguments) { return run_subcommand<WaitOptions>(wait_synopsis, wait_flags, arguments, wait); }

}  // namespace berth::cli
