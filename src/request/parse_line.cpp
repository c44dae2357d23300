#include "request/parse_line.h"

#include <fmt/core.h>

#include "base/path.h"
#include "request/job_environment.h"
#include "request/script.h"
#include "request/settle.h"
#include "request/words.h"

namespace berth {
namespace {

Parsed<Submission> parse(std::string_view line, Time now) {
    std::vector<std::string> words = BERTH_TRY(split_words(line));
    std::vector<OptionUse> uses;
    const auto rest = BERTH_TRY(OptionScanner{Sbatch}.scan(words, Source::CommandLine, "", uses));
    if (!rest.empty()) return fail(fmt::format("\"{}\" is not an option", rest[0]));

    JobOptions options{.now = now};
    BERTH_TRY(apply_options(uses, options));
    BERTH_TRY(settle_options(options));
    BERTH_TRY(export_environment(options, {}, std::nullopt));

    JobRequest& request = options.submission.request;
    if (request.name.empty()) request.name = options.wrap ? "wrap" : "sbatch";
    JobFiles& files = options.submission.files;
    files.submit_dir = "/";
    files.work_dir = absolute_path(files.work_dir, "/");
    options.submission.payload.script = options.wrap ? wrap_command(*options.wrap) : "#!/bin/sh\n";
    return std::move(options.submission);
}

}  // namespace

Result<Submission> parse_job_options(std::string_view line, Time now) {
    Parsed<Submission> submission = parse(line, now);
    if (!submission) return std::unexpected{std::move(submission.error().error)};
    return std::move(*submission);
}

}  // namespace berth
