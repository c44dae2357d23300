/// The one program behind every command. The name that it was called by says which.

#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <system_error>

#include "base/path.h"
#include "cli/commands.h"
#include "cli/console.h"

namespace {

using namespace berth::cli;

Command choose(std::string_view path) {
    const std::string name = berth::base_name(path);
    for (const Command& command : command_table()) {
        if (command.name == name) return command;
    }
    return {"berth", run_berth};
}

/// fmt::print throws when its output cannot be written.
int run(const Command& command, Arguments arguments) try {
    return command.run(arguments);
} catch (const std::system_error& error) {
    std::clearerr(stdout);
    return Console{command.name}.fail({error.what()});
}

}  // namespace

int main(int count, char** words) {
    if (count == 0) return 1;
    const Command command = choose(words[0]);
    const int status = run(command, {words, static_cast<std::size_t>(count)});
    if (std::fflush(stdout) != 0)
        return Console{command.name}.fail(berth::fail_errno("cannot write the output").error());
    if (status == 0 && std::ferror(stdout) != 0) return Console{command.name}.fail({"cannot write the output"});
    // No static destructor has work to do, and running them would only page them in.
    std::quick_exit(status);
}
