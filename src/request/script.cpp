#include "request/script.h"

#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "request/other_directives.h"
#include "request/words.h"
#include "syntax/pasted_text.h"

namespace berth {
namespace {

using Form = Rejection::Form;

constexpr std::string_view own_prefix = "#SBATCH";
constexpr std::string_view old_prefix = "#SLURM";

std::string_view skip_blanks(std::string_view line) {
    while (!line.empty()) {
        const Glyph glyph = first_glyph(line);
        if (!std::string_view{" \t\r\v\f\0", 6}.contains(glyph.plain)) break;
        line.remove_prefix(glyph.length);
    }
    return line;
}

/// "#SLURM options below" and "#PBS version" are prose: only an option makes such a line a directive.
bool has_option_after(std::string_view prefix, std::string_view line) {
    if (!starts_with_ignoring_case(line, prefix)) return false;
    const std::string_view rest = skip_blanks(line.substr(prefix.size()));
    return !rest.empty() && first_glyph(rest).plain == '-';
}

std::optional<Directive> as_directive(std::string_view line, std::size_t number) {
    if (line.starts_with(own_prefix)) return Directive{own_prefix, line.substr(own_prefix.size()), number};
    for (const std::string_view prefix : {old_prefix, berth_prefix, pbs_prefix, lsf_prefix}) {
        if (line.starts_with(prefix) && has_option_after(prefix, line)) {
            return Directive{prefix == old_prefix ? own_prefix : prefix, line.substr(prefix.size()), number};
        }
    }
    return std::nullopt;
}

}  // namespace

Result<std::string> prepare_script(std::string bytes) {
    if (bytes.empty()) return fail("Batch script is empty!");
    Result<std::string> script = to_unix_text(std::move(bytes));
    if (!script) {
        return fail("The Slurm controller does not allow scripts that\ncontain a NULL character '\\0'.",
                    script.error().message);
    }
    if (trim(*script).empty()) return fail("Batch script contains only whitespace!");
    if (!script->starts_with("#!")) {
        return fail(
            "This does not look like a batch script.  The first\nline must start with #! followed by the path to an "
            "interpreter.\n"
            "For instance: #!/bin/sh",
            trim(*script).starts_with("#!") ? "remove the blank space ahead of the #!"
                                            : "to run one command, use --wrap 'COMMAND'");
    }
    return script;
}

std::string wrap_command(std::string_view command) {
    return fmt::format("#!/bin/sh\n# This script was created by sbatch --wrap.\n\n{}\n", command);
}

Result<Directives> find_directives(std::string_view script) {
    constexpr std::size_t most_advice = 5;
    Directives found;
    std::size_t first_command = 0;
    bool has_here_document = false;  // What follows may be another script, which this one submits.
    for (std::size_t number = 1; !script.empty(); ++number) {
        const std::string_view line = script.substr(0, script.find('\n'));
        script.remove_prefix(std::min(line.size() + 1, script.size()));
        const std::string_view content = skip_blanks(line);
        if (first_command == 0 && !content.empty() && content[0] != '#') first_command = number;
        has_here_document = has_here_document || (first_command != 0 && content.contains("<<"));

        if (const auto directive = first_command == 0 ? as_directive(line, number) : std::nullopt) {
            if (line.size() > max_directive_bytes || found.lines.size() == max_directives) {
                return fail(fmt::format("line {}: a script may have {} directives of {} KiB each at most", number,
                                        max_directives, max_directive_bytes >> 10));
            }
            found.lines.push_back(*directive);
        } else if (has_option_after(berth_prefix, content) && content.contains("stage-") && !has_here_document) {
            // Passing over it would start the job without its files, or leave its results behind.
            return fail(fmt::format("line {}: this #BERTH line would be ignored", number),
                        "put it above the first command, in capitals and not indented; ## makes it a comment");
        } else if (has_option_after(own_prefix, content) && found.advice.size() < most_advice) {
            const std::string why = first_command != 0
                                        ? fmt::format("it follows the first command, on line {}", first_command)
                                    : content.size() < line.size() ? "it is indented"
                                                                   : "#SBATCH is not in capitals";
            found.advice.push_back(fmt::format("the directive on line {} is ignored, since {}", number, why));
        }
    }
    return found;
}

Parsed<> scan_directive(const Directive& directive, std::string_view script_name, const OptionScanner& scanner,
                        std::vector<OptionUse>& uses) {
    const std::string origin = fmt::format("{} line {}", script_name, directive.line);
    auto words = split_words(directive.text);
    if (!words) {
        return reject(Form::Fatal, fmt::format("{}: line {}: {} in [{}]", script_name, directive.line,
                                               words.error().message, directive.text));
    }
    if (directive.prefix != own_prefix) words = translate_directive(directive.prefix, std::move(*words));
    if (!words) return located({words.error(), Form::Option}, origin);

    const std::span<std::string> rest = BERTH_TRY(scanner.scan(*words, Source::Script, origin, uses));
    if (rest.empty()) return {};
    if (equals_ignoring_case(rest[0], "hetjob") || equals_ignoring_case(rest[0], "packjob") || rest[0] == ":") {
        return located(reject_heterogeneous_job().error(), origin);
    }
    return located({{fmt::format("Invalid directive found in batch script: {}", rest[0]),
                     "a value with spaces needs quotes, '=' takes no spaces round it, and a comment starts with #"},
                    Form::Option},
                   origin);
}

std::unexpected<Rejection> reject_heterogeneous_job() {
    return reject(Form::Option, "heterogeneous jobs are not supported",
                  "for nodes of several kinds in one job, use counts, as in --constraint='[gpu*1&big*2]'");
}

}  // namespace berth
