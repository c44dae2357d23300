#include "request/batch_command.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include <fmt/core.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "request/job_environment.h"
#include "request/node_files.h"
#include "request/origin.h"
#include "request/script.h"
#include "request/settle.h"
#include "request/staging.h"
#include "syntax/pasted_text.h"

namespace berth {
namespace {

using Form = Rejection::Form;

struct Script {
    std::string path;  // Empty for standard input and --wrap.
    std::string text;

    std::string_view name() const { return path.empty() ? std::string_view{"stdin"} : path; }
};

/// A bare name that is not in this folder is looked for on PATH.
Result<Fd> open_script(std::string& path, Environment environment) {
    Result<Fd> file = open_file(path, O_RDONLY);
    if (file) return file;
    for (const std::string_view folder :
         split(path.contains('/') ? "" : find_variable(environment, "PATH").value_or(""), ':')) {
        std::string candidate = fmt::format("{}/{}", folder, path);
        if (Result<Fd> found = open_file(candidate, O_RDONLY); found && !path.empty() && !folder.empty()) {
            path = std::move(candidate);
            return found;
        }
    }
    const bool is_pasted_option = !path.empty() && first_glyph(path).plain == '-' && first_glyph(path).is_typographic();
    return fail(
        fmt::format("Unable to open file {}", path),
        is_pasted_option ? "it starts with a typographic dash; type the option again with -" : file.error().message);
}

Result<Script> read_script(std::span<const std::string> operands, Environment environment) {
    Script script{operands.empty() ? "" : operands[0]};
    const Fd file = operands.empty() ? Fd{} : BERTH_TRY(open_script(script.path, environment));
    Result<std::string> bytes = read_all(file ? file.get() : STDIN_FILENO, max_script_bytes);
    if (!bytes) {
        return fail(fmt::format("{}: {}", file ? script.path : "standard input", bytes.error().message),
                    fmt::format("a batch script is a text file of {} MiB at most; keep data in files of their own",
                                max_script_bytes >> 20));
    }
    script.text = BERTH_TRY(prepare_script(std::move(*bytes)));
    return script;
}

/// An answer would take the place of the job. `#SBATCH -V` is what a hasty translation makes of `#PBS -V`.
void drop_questions(std::vector<OptionUse>& uses, std::vector<std::string>& advice) {
    const auto is_question = [](const OptionUse& use) {
        const std::string_view name = use.option->name;
        return name == "help" || name == "usage" || name == "version";
    };
    for (const OptionUse& use : uses) {
        if (is_question(use))
            advice.push_back(fmt::format("{}: --{} has no effect in a script", use.origin, use.option->name));
    }
    std::erase_if(uses, is_question);
}

/// The options of the script, then of `later`. #SBATCH lines override those of other schedulers.
Parsed<std::vector<OptionUse>> with_directives(const Directives& directives, std::string_view name,
                                               const OptionScanner& scanner, std::span<const OptionUse> later,
                                               std::vector<std::string>& advice) {
    std::vector<OptionUse> own;
    for (const Directive& directive : directives.lines) {
        if (directive.prefix == "#SBATCH") BERTH_TRY(scan_directive(directive, name, scanner, own));
    }
    if (const auto wrap = std::ranges::find_if(own, [](const OptionUse& use) { return has_option({&use, 1}, "wrap"); });
        wrap != own.end()) {
        return located(
            {{"--wrap is not supported in a script", "write the command below the directives"}, Form::Option},
            wrap->origin);
    }
    drop_questions(own, advice);
    own.insert(own.end(), later.begin(), later.end());
    if (has_option(own, "ignore-pbs")) return own;

    std::vector<OptionUse> uses;
    for (const Directive& directive : directives.lines) {
        if (directive.prefix != "#SBATCH" && directive.prefix != berth_prefix)
            BERTH_TRY(scan_directive(directive, name, scanner, uses));
    }
    if (uses.empty()) return own;
    uses.insert(uses.end(), own.begin(), own.end());
    return uses;
}

/// `name` is a file's, or the number of an open descriptor.
Result<std::optional<std::string>> read_export_file(const std::string& name) {
    if (name.empty()) return std::nullopt;
    const int descriptor = parse_number<int>(name).value_or(0);
    auto bytes = descriptor > STDERR_FILENO ? read_all(descriptor, max_environment_bytes)
                                            : read_file(name, max_environment_bytes);
    if (!bytes) return fail(fmt::format("Could not open user environment file {}", name), bytes.error().message);
    return std::move(*bytes);
}

void name_script(JobOptions& options, const Script& script) {
    JobFiles& files = options.submission.files;
    if (!script.path.empty())
        files.command = shown_line(absolute_path(script.path, files.submit_dir), options.submission.payload.arguments);
    if (JobRequest& request = options.submission.request; request.name.empty()) {
        request.name = options.wrap ? "wrap" : script.path.empty() ? "sbatch" : base_name(script.path);
    }
}

Result<> fill_payload(JobOptions& options, Script script, Environment environment) {
    const std::optional<std::string> exported = BERTH_TRY(read_export_file(options.export_file));
    options.submission.payload.script = options.wrap ? wrap_command(*options.wrap) : std::move(script.text);
    BERTH_TRY(export_environment(options, environment, exported));
    return take_process_settings(options, environment);
}

}  // namespace

Parsed<JobOptions> read_batch_command(std::vector<std::string> words, Environment environment, Time now) {
    const OptionScanner scanner{Sbatch};
    std::vector<OptionUse> typed;
    const std::span<const std::string> operands = BERTH_TRY(scanner.scan(words, Source::CommandLine, "", typed));
    JobOptions options = initial_options(Sbatch, typed, now);
    if (options.is_answered()) return options;
    if (!operands.empty() && operands[0] == ":") return reject_heterogeneous_job();

    std::vector<OptionUse> uses;
    scanner.scan(environment, uses);
    uses.insert(uses.end(), typed.begin(), typed.end());
    Script script;
    Directives directives;
    if (!has_option(typed, "wrap")) {
        script = BERTH_TRY(read_script(operands, environment));
        directives = BERTH_TRY(find_directives(script.text));
        options.advice = std::move(directives.advice);
        uses = BERTH_TRY(with_directives(directives, script.name(), scanner, uses, options.advice));
        if (!operands.empty()) options.submission.payload.arguments.assign(operands.begin() + 1, operands.end());
    } else if (!operands.empty()) {
        return fail("Script arguments not permitted with --wrap option",
                    "put the whole command in quotes: --wrap 'COMMAND ARGUMENTS'");
    }

    BERTH_TRY(apply_options(uses, options));
    BERTH_TRY(read_node_files(options));
    BERTH_TRY(settle_options(options));
    BERTH_TRY(describe_origin(options, "sbatch", words));
    BERTH_TRY(read_staging(directives.lines, script.name(), options.submission));
    name_script(options, script);
    BERTH_TRY(fill_payload(options, std::move(script), environment));
    return options;
}

}  // namespace berth
