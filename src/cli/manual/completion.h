/// What may come next on a command line.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/manual/guide.h"
#include "cli/manual/topics.h"

namespace berth::cli {

struct Completion {
    std::vector<std::string> endings;  // Each would finish the word at the cursor.
    Topic for_shell = Topic::Nothing;  // Files, folders or programs, for when there is no ending.
};

using NameSource = std::function<std::vector<std::string>(Topic)>;

/// `line` runs from the command's name to the cursor. A name that a shell would read as more than text is left out.
Completion complete(const Guide& guide, std::string_view line, const NameSource& names);

/// For packaging/completion.bash: a line with what the shell is to look for itself, then one for each
/// replacement of `word`.
std::string format_for_bash(const Completion& completion, std::string_view word);

}  // namespace berth::cli
