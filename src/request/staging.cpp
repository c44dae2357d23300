#include "request/staging.h"

#include <fmt/core.h>

#include "request/words.h"

namespace berth {
namespace {

constexpr const char* form =
    "the form is #BERTH --stage-in SOURCE DEST, or --stage-out; a name with spaces needs quotes";

/// Such a name would be taken as it stands, which is never what was meant.
Result<> check_unexpanded(std::string_view word) {
    if (word != "~" && !word.starts_with("~/") && !word.starts_with('$')) return {};
    return fail(fmt::format("\"{}\" is not expanded here", word),
                "write the path out, or put ./ before it if that is really its name");
}

Result<> read_line(std::string_view text, Submission& submission) {
    std::vector<std::string> words = BERTH_TRY(split_words(text));
    if (words.empty()) return {};
    if (const std::size_t equals = words[0].find('='); equals != std::string::npos) {
        words.insert(words.begin() + 1, words[0].substr(equals + 1));
        words[0].resize(equals);
    }
    // A word processor makes one long dash of two.
    const std::string option = words[0].starts_with("-s") ? '-' + words[0] : words[0];
    if (option != "--stage-in" && option != "--stage-out")
        return fail(fmt::format("#BERTH has no option \"{}\"", option), form);
    if (words.size() != 3) return fail(option + " takes a source and a destination", form);
    BERTH_TRY(check_unexpanded(words[1]));
    BERTH_TRY(check_unexpanded(words[2]));
    std::vector<Copy>& copies = option == "--stage-in" ? submission.stage_in : submission.stage_out;
    copies.push_back(BERTH_TRY(make_copy(words[1], words[2], submission.files.work_dir)));
    return {};
}

}  // namespace

Parsed<> read_staging(std::span<const Directive> directives, std::string_view script_name, Submission& submission) {
    for (const Directive& directive : directives) {
        if (directive.prefix != berth_prefix) continue;
        if (const Result<> read = read_line(directive.text, submission); !read)
            return located({read.error(), Rejection::Form::Option},
                           fmt::format("{} line {}", script_name, directive.line));
    }
    for (const std::vector<Copy>* const copies : {&submission.stage_in, &submission.stage_out}) {
        if (const Result<> checked = copies->empty() ? Result<>{} : check_copies(*copies); !checked)
            return located({checked.error(), Rejection::Form::Option}, script_name);
    }
    return {};
}

}  // namespace berth
