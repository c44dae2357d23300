/// sbcast: copies a file to each of a job's nodes.

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include <fmt/core.h>

#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/facts/step.h"
#include "cli/flags.h"
#include "cli/live/attachment.h"
#include "cli/queries.h"
#include "proto/tasks.pb.h"

namespace berth::cli {
namespace sbcast {
namespace {

constexpr Console console{"sbcast"};
constexpr std::size_t block_bytes = 128 << 10;
constexpr int failed_to_start = 255;

struct Options : Invocation {
    std::optional<JobRef> job;
    Duration timeout = 60s;
    bool overwrite = false;
    bool preserve = false;
    bool verbose = false;
};

Result<> take_job(Options& options, std::string_view text) {
    auto job = parse_job_ref(text);
    if (!job) return fail(fmt::format("sbcast: fatal: Bad job/step specified: {}", text), job.error().hint);
    options.job = std::move(*job);
    return {};
}

Result<> take_timeout(Options& options, std::string_view text) {
    options.timeout = Duration{parse_number<std::uint16_t>(text).value_or(0)};
    if (options.timeout > 0s) return {};
    return fail(fmt::format("sbcast: error: Invalid numeric value \"{}\" for --timeout.", text));
}

constexpr std::string_view no_libraries = "copy each library as well, or link the program statically";

// clang-format off
constexpr auto flags = std::to_array<Flag<Options>>({
    {{"compress", 'C', "[TYPE]", "no effect: the copy is the same"}, no_effect},
    {{"exclude", 0, "PATHS", no_libraries}},
    {{"fanout", 'F', "N", "no effect: each node gets the file directly"}, no_effect},
    {{"force", 'f', "", "replace a file that is there", "SBCAST_FORCE"}, set<&Options::overwrite>},
    {{"jobid", 'j', "JOB[.STEP]", "the nodes of this job or step", "SLURM_JOB_ID"}, take_job},
    {{"preserve", 'p', "", "keep the time of the last change", "SBCAST_PRESERVE"}, set<&Options::preserve>},
    {{"send-libs", 0, "[yes|no]", no_libraries}},
    {{"size", 's', "BYTES", "no effect: the file is sent as a stream"}, no_effect},
    {{"timeout", 't', "SECS", "give up on a node that is silent this long", "SBCAST_TIMEOUT"}, take_timeout},
    {{"verbose", 'v', "", "say when each node has the file"}, set<&Options::verbose>},
});
// clang-format on

struct Source {
    Fd file;
    off_t size = 0;
    proto::FilePart header;
};

Result<Source> open_source(const Options& options) {
    const std::string& path = options.operands[0];
    // Without O_NONBLOCK, a named pipe would hang before it could be refused.
    Source source{Fd{::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)}};
    struct stat status{};
    if (!source.file || ::fstat(source.file.get(), &status) != 0)
        return fail_errno(fmt::format("Can't open `{}`", path));
    if (!S_ISREG(status.st_mode))
        return fail(fmt::format("`{}` is not a regular file", path), "for a folder, send an archive of it");
    source.size = status.st_size;

    std::error_code error;
    std::string destination = absolute_path(options.operands[1], std::filesystem::current_path(error).native());
    if (error) return fail("cannot find the current folder: " + error.message());
    if (destination.ends_with('/')) destination += base_name(path);
    proto::FilePart::Header& header = *source.header.mutable_header();
    header.set_path(destination);
    header.set_mode(status.st_mode & ACCESSPERMS);
    header.set_overwrite(options.overwrite);
    if (options.preserve) header.set_modified(status.st_mtime);
    return source;
}

Result<std::vector<proto::Attach>> find_nodes(Client& client, const JobRef& ref) {
    const std::string lead = fmt::format("Slurm job {} lookup error: ", to_string(ref));
    std::vector<Job> jobs = BERTH_TRY(or_fail(
        lead, list_jobs(client, {.jobs = {ref}}, {.shares = true, .hidden = true, .steps = !ref.step.empty()})));
    std::erase_if(jobs, [&](const Job& job) { return !ref.tasks && job.id != ref.id; });
    if (jobs.empty() || jobs.front().ending) return fail_with(lead, {Denial::AlreadyDone});
    if (jobs.size() > 1) return fail_with(lead, {Denial::InvalidJobId, "name one task of the array"});
    add_script_steps(jobs);
    const Job& job = jobs.front();
    if (::getuid() != 0 && Uid{::getuid()} != job.owner().uid)
        return fail_with(lead, {Denial::InvalidUser, fmt::format("job {} is {}'s", display_id(job), job.owner().user)});
    if (!job.run) return fail_with(lead, {Denial::StillPending});

    std::vector<proto::Attach> nodes;
    const auto add = [&](const auto& shares) {
        for (const auto& share : shares) nodes.emplace_back(attach_to(job, share.node)).set_file(true);
    };
    if (ref.step.empty()) add(job.run->shares);
    for (const Step& step : job.run->steps) {
        if (step_label(step) == ref.step) add(step.shares);
    }
    if (nodes.empty()) return fail_with(lead, {Denial::InvalidJobId, "`squeue --steps` lists the steps that run"});
    return nodes;
}

/// One node's copy. Each reads the file for itself, so that a slow node holds no other back.
class Copy {
public:
    Copy(const StateDir& dir, const proto::Attach& attach, const Source& source, Duration timeout)
        : attachment_{dir, attach, timeout}, source_{&source} {
        attachment_.link().send(source.header);
    }

    Attachment& attachment() { return attachment_; }

    /// Has a value once it is over.
    std::optional<Result<>> advance() {
        Link& link = attachment_.link();
        if (proto::FileResult result; link.receive(result)) {
            link.write();
            return result.error().empty() ? Result<>{} : fail(result.error());
        }
        if (const auto& failure = attachment_.failure()) return std::unexpected{to_error(*failure)};
        while (!has_sent_all_ && !link.is_congested()) {
            proto::FilePart part;
            std::string& bytes = *part.mutable_bytes();
            bytes.resize(std::min<off_t>(block_bytes, source_->size - offset_));
            const ssize_t count = ::pread(source_->file.get(), bytes.data(), bytes.size(), offset_);
            if (count < 0) return fail_errno("cannot read the file");
            if (count == 0 && !bytes.empty()) return fail("the file shrank while it was being sent");
            bytes.resize(count);
            link.send(part);
            offset_ += count;
            has_sent_all_ = count == 0;
        }
        return std::nullopt;
    }

private:
    Attachment attachment_;
    const Source* source_;
    off_t offset_ = 0;
    bool has_sent_all_ = false;
};

/// Slurm exits with the `errno` of the failure.
int status_for(std::string_view message) {
    for (int number = 1; number <= EHWPOISON; ++number) {
        if (message.ends_with(std::strerror(number))) return number;
    }
    return 1;
}

int send(std::vector<Copy> copies, const Options& options) {
    int status = 0;
    const auto is_over = [&](Copy& copy) {
        const std::optional<Result<>> result = copy.advance();
        const std::string& node = copy.attachment().node();
        if (result && *result && options.verbose) console.note(fmt::format("{} has the file", node));
        if (result && !*result) {
            const Error& error = result->error();
            status = status_for(error.message);
            console.fail({fmt::format("REQUEST_FILE_BCAST({}): {}", node, error.message),
                          status == EEXIST ? "--force replaces it" : error.hint});
        }
        return result.has_value();
    };
    while (true) {
        std::erase_if(copies, is_over);
        if (copies.empty()) return status;
        std::vector<Attachment*> attachments;
        attachments.reserve(copies.size());
        for (Copy& copy : copies) attachments.push_back(&copy.attachment());
        serve(attachments);
    }
}

Result<int> broadcast(const Options& options) {
    const Source source = BERTH_TRY(open_source(options));
    const StateDir dir = StateDir::find();
    Client client{dir};
    std::vector<Copy> copies;
    for (const proto::Attach& attach : BERTH_TRY(find_nodes(client, *options.job)))
        copies.emplace_back(dir, attach, source, options.timeout);
    raise_descriptor_limit();
    return send(std::move(copies), options);
}

}  // namespace
}  // namespace sbcast

int run_sbcast(Arguments arguments) {
    using namespace sbcast;
    constexpr Synopsis synopsis{"sbcast", "SOURCE DESTINATION", "Copies a file to each node of a job.", true};
    const Result<Options> options = parse_flags<Options>(synopsis, flags, arguments);
    if (!options) return console.fail_bare(options.error());
    if (options->is_answered) return 0;
    if (options->operands.size() != 2) {
        return console.fail_bare(
            {fmt::format("Need two file names, have {} names\nTry \"sbcast --help\" for more information",
                         options->operands.size())});
    }
    if (!options->job)
        return console.fail(
            {"Need a job id to run this command.  Run from within a Slurm job or use the --jobid option."});
    const Result<int> status = broadcast(*options);
    return status ? *status : console.fail(status.error(), failed_to_start);
}

}  // namespace berth::cli
