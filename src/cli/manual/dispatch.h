/// Puts the queries of guide.h to the commands, for the build and for the shell.
#pragma once

#include <string>

#include "base/result.h"
#include "cli/commands.h"

namespace berth::cli {

/// Writes the page of `berth`, of each subcommand and of each other command into `folder`, as NAME.1.
Result<> write_manual(const std::string& folder);

/// Has the command that `line` starts with print its completions. Prints nothing if that is not Berth's.
void complete_line(const std::string& line, const std::string& word);

}  // namespace berth::cli
