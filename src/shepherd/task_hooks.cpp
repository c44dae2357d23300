#include "shepherd/task_hooks.h"

#include <unistd.h>

#include <fmt/core.h>

#include "base/text.h"
#include "shepherd/children.h"

namespace berth {
namespace {

void obey(std::string_view line, Variables& variables) {
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t")));
    const std::string_view verb = line.substr(0, line.find_first_of(" \t"));
    const std::string_view rest = trim(line.substr(verb.size()));
    if (verb == "print") {
        std::ignore = write_all(STDOUT_FILENO, fmt::format("{}\n", rest));
    } else if (verb == "unset") {
        variables.set(rest, "");
    } else if (const std::size_t equals = rest.find('='); verb == "export" && equals != rest.npos) {
        variables.put(fmt::format("{}={}", trim(rest.substr(0, equals)), rest.substr(equals + 1)));
    }
}

}  // namespace

Result<> run_task_prolog(const std::string& program, Variables& variables) {
    if (program.empty()) return {};
    Variables own = variables;
    own.set("SLURM_SCRIPT_CONTEXT", "prolog_task");
    const Printed printed = BERTH_TRY(run_for_output(program, {program}, own.entries()));
    for (const std::string_view line : split(printed.text, '\n')) obey(line, variables);
    if (printed.exit != ExitStatus{}) return fail(fmt::format("TaskProlog failed status={}", printed.exit.status()));
    return {};
}

void run_task_epilog(const std::string& program, Variables variables) {
    if (program.empty()) return;
    variables.set("SLURM_SCRIPT_CONTEXT", "epilog_task");
    std::ignore = run_for_output(program, {program}, variables.entries());
}

}  // namespace berth
