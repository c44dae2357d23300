/// berth-sim: what `berth sim` executes.

#include <unistd.h>

#include <filesystem>

#include "base/fd.h"
#include "base/path.h"
#include "cli/berth/subcommands.h"
#include "sim/history.h"
#include "sim/html_report.h"
#include "sim/json_report.h"
#include "sim/text_report.h"
#include "sim/trace_file.h"

namespace berth::sim {
namespace {

/// So that the summary stays on the screen.
constexpr std::size_t accounts_on_a_terminal = 10;

Result<Trace> trace_of(const cli::SimOptions& options) {
    if (!options.reads_history) return read_trace(options.operands.front());
    return read_history({options.since.value_or(Time{}), options.until.value_or(wall_clock() + 1s)});
}

/// Before the replay, which may be long.
Result<> check_report_path(const std::string& path, const cli::SimOptions& options) {
    for (const std::vector<std::string>* const inputs : {&options.operands, &options.configurations}) {
        for (const std::string& input : *inputs) {
            if (std::error_code absent; std::filesystem::equivalent(input, path, absent))
                return fail("--html would overwrite " + input, "give the report a name of its own");
        }
    }
    if (std::error_code absent; std::filesystem::is_directory(path, absent))
        return fail(path + " is a folder", "--html takes the name of a file");
    const std::string folder = folder_of(path) + '.';
    const bool exists = ::access(path.c_str(), F_OK) == 0;
    if (::access(exists ? path.c_str() : folder.c_str(), W_OK) != 0) return fail_errno(path);
    return {};
}

Result<> simulate(const cli::SimOptions& options) {
    if (options.html) BERTH_TRY(check_report_path(*options.html, options));
    const Study study = BERTH_TRY(run_study(BERTH_TRY(trace_of(options)), options));
    const std::size_t accounts = ::isatty(STDOUT_FILENO) != 0 ? accounts_on_a_terminal : study.trace.accounts.size();
    BERTH_TRY(write_all(STDOUT_FILENO, options.prints_json ? json_report(study) : text_report(study, accounts)));
    return options.html ? write_file(*options.html, html_report(study), 0666) : Result<>{};
}

}  // namespace
}  // namespace berth::sim

int main(int count, char** words) {
    using namespace berth;
    constexpr cli::Console console{"berth"};
    const auto options = cli::parse_sim_options({words, static_cast<std::size_t>(count)});
    if (!options) return console.fail_bare(options.error(), cli::bad_usage);
    if (options->is_answered) return 0;
    const Result<> done = sim::simulate(*options);
    return done ? 0 : console.fail(done.error());
}
