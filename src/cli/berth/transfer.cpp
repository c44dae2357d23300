/// berth transfer: queues a copy on the transfer nodes, and stays to watch it.

#include <unistd.h>

#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/berth/progress_bar.h"
#include "cli/berth/subcommands.h"
#include "cli/job_front_end.h"
#include "cli/live/attachment.h"
#include "cli/queries.h"
#include "request/origin.h"

namespace berth::cli {
namespace {

constexpr auto between_looks = 300ms;
constexpr int interrupted = 130;

struct TransferOptions : Invocation {
    std::string account;
    std::string dependency;
    std::string name = "transfer";
    std::uint64_t kib_per_second = 0;
    bool detaches = false;
    bool is_parsable = false;
    std::optional<JobId> watched;
};

constexpr Synopsis synopsis{
    "berth transfer", "[SOURCE... DEST]",
    "Copies files with rsync, as a job on the transfer nodes: resumed if it breaks off, and verified by checksum.\n"
    "One end may be [USER@]HOST:PATH, which your SSH key must open without a prompt. As with rsync, a SOURCE\n"
    "that ends in a slash means what is in that folder. No source is ever deleted. Ctrl-C leaves the job running.",
    true};

/// A bare number is in mebibytes, as everywhere in Slurm.
Result<> read_rate(TransferOptions& options, std::string_view text) {
    const std::size_t unit = text.empty() ? text.npos : std::string_view{"KMG"}.find(to_upper(text).back());
    const auto count = parse_number<std::uint32_t>(text.substr(0, text.size() - (unit == text.npos ? 0 : 1)));
    if (count.value_or(0) == 0)
        return fail(
            fmt::format("berth: error: --bwlimit: \"{}\" is not a size such as 500K, 100M or 1G", printable(text)));
    options.kib_per_second = std::uint64_t{*count} << 10 * (unit == text.npos ? 1 : unit);
    return {};
}

Result<> read_watched(TransferOptions& options, std::string_view text) {
    const auto id = parse_number<std::uint32_t>(text);
    if (!id) return fail(fmt::format("berth: error: --watch: \"{}\" is not a job id", printable(text)));
    options.watched = JobId{*id};
    return {};
}

constexpr auto flags = std::to_array<Flag<TransferOptions>>({
    {{"account", 'A', "ACCOUNT", "whose limits it runs under; it is never charged"}, store<&TransferOptions::account>},
    {{"bwlimit", 0, "SIZE", "the most to send in a second, such as 100M"}, read_rate},
    {{"dependency", 'd', "DEPENDENCY", "wait for other jobs, as with sbatch"}, store<&TransferOptions::dependency>},
    {{"detach", 0, "", "return once it is queued"}, set<&TransferOptions::detaches>},
    {{"job-name", 'J', "NAME", "its name in squeue"}, store<&TransferOptions::name>},
    {{"parsable", 0, "", "print only its job id, and return"}, set<&TransferOptions::is_parsable>},
    {{"watch", 0, "JOB", "in place of a new transfer, follow this one to its end"}, read_watched},
});

Result<std::vector<Copy>> copies_of(const TransferOptions& options, const std::string& folder) {
    const std::span<const std::string> words = options.operands;
    if (words.size() < 2)
        return fail("berth transfer needs a SOURCE and a DEST", "`berth transfer --help` says how to use it");
    std::string destination = words.back();
    // Several sources go into a folder. After a bare "host:", a slash would mean that host's root.
    if (words.size() > 2 && !destination.empty() && !destination.ends_with('/') && !destination.ends_with(':'))
        destination += '/';
    std::vector<Copy> copies;
    for (const std::string& source : words.first(words.size() - 1)) {
        copies.push_back(BERTH_TRY(make_copy(source, destination, folder)));
        copies.back().kib_per_second = options.kib_per_second;
    }
    BERTH_TRY(check_copies(copies));
    return copies;
}

Result<JobId> submit(Client& client, const TransferOptions& options) {
    JobOptions job;
    Submission& submission = job.submission;
    BERTH_TRY(describe_origin(job, "berth transfer", options.operands));
    BERTH_TRY(take_process_settings(job, own_environment()));
    submission.request = {.kind = JobKind::Transfer, .name = options.name, .account = options.account};
    submission.dependency = options.dependency;
    submission.files.copies = BERTH_TRY(copies_of(options, submission.files.work_dir));
    const proto::Reply reply = BERTH_TRY(or_fail("", client.call(BERTH_TRY(submit_request(job)))));
    for (const std::string& warning : reply.accepted().warnings()) Console{"berth"}.advise(warning);
    return JobId{reply.accepted().job()};
}

/// Nothing if its node does not say soon.
std::optional<TransferProgress> progress_of(const Job& job) {
    proto::Attach attach = attach_to(job, job.run->batch_host);
    attach.set_progress(true);
    Attachment node{StateDir::find(), attach, 1s};
    for (proto::TransferProgress message; !node.failure();) {
        serve(std::array{&node});
        if (node.link().receive(message)) return decoded<TransferProgress>(message);
    }
    return std::nullopt;
}

/// Returns whether the job has ended. Otherwise the user has had enough.
Result<bool> draw_until_end(Client& client, JobId id) {
    SignalQueue signals = BERTH_TRY(SignalQueue::open({SIGINT}));
    const auto draw = [](std::string_view line) { fmt::print(stderr, "\r{}\x1b[K", printable(line)); };
    ProgressBar bar;
    bool has_ended = false;
    while (!has_ended && !signals.next()) {
        // The wait that follows says what is wrong, if the listing fails.
        const std::vector<Job> jobs = list_jobs(client, {.jobs = {{id}}}, {.files = true}).value_or(std::vector<Job>{});
        has_ended = jobs.empty();
        for (const Job& job : jobs) {
            if (!job.run) draw(fmt::format("Waiting ({:.40}); `berth why {}` says more", to_string(job.reason), id));
            if (const auto progress = job.state == JobState::Running ? progress_of(job) : std::nullopt)
                draw(bar.line(*progress, job.files->copies.size(), Clock::now()));
            std::array watched{signals.interest()};
            wait_for(watched, Clock::now() + between_looks);
        }
    }
    draw("");
    ::sigprocmask(SIG_SETMASK, &signals.former_mask(), nullptr);
    return has_ended;
}

Result<int> watch(Client& client, JobId id) {
    if (::isatty(STDERR_FILENO) != 0 && !BERTH_TRY(draw_until_end(client, id))) {
        fmt::print(stderr,
                   "Transfer {0} goes on. `berth transfer --watch={0}` follows it, and `scancel {0}` stops it.\n", id);
        return interrupted;
    }
    proto::Request request;
    encode(JobRef{id}, *request.mutable_wait()->add_jobs());
    std::vector<Job> failed;
    decode_jobs(BERTH_TRY(or_fail("", client.call(request))).waited().examples(), failed);
    if (failed.empty()) {
        fmt::print("Transfer {} is complete, and its checksums match.\n", id);
        return 0;
    }
    const Job& job = failed.front();
    if (job.state == JobState::Failed) return fail(fmt::format("transfer {} failed: {}", id, job.ending->explanation));
    return fail(fmt::format("transfer {} ended as {}", id, to_string(job.state)),
                "the same command goes on from where it stopped");
}

Result<int> watch_earlier(Client& client, JobId id) {
    const std::vector<Job> jobs = BERTH_TRY(or_fail("", recall_jobs(client, {{id}})));
    if (jobs.empty() || !jobs.front().is_transfer()) return fail(fmt::format("job {} is not a transfer", id));
    return watch(client, id);
}

bool describes_new_job(const TransferOptions& options) {
    return !options.operands.empty() || !options.account.empty() || !options.dependency.empty() ||
           options.name != TransferOptions{}.name || options.kib_per_second != 0 || options.detaches ||
           options.is_parsable;
}

Result<int> transfer(const TransferOptions& options) {
    Client client;
    if (options.watched && describes_new_job(options)) return fail("--watch takes no SOURCE, DEST or other option");
    if (options.watched) return watch_earlier(client, *options.watched);
    const JobId id = BERTH_TRY(submit(client, options));
    fmt::print("{}{}\n", options.is_parsable ? "" : "Submitted transfer job ", id);
    std::fflush(stdout);
    return options.detaches || options.is_parsable ? 0 : watch(client, id);
}

}  // namespace

int run_transfer(Arguments arguments) { return run_subcommand<TransferOptions>(synopsis, flags, arguments, transfer); }

}  // namespace berth::cli
