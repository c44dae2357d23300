/// berth-sim: what `berth sim` executes.

#include <unistd.h>

#include "base/fd.h"
#include "cli/berth/subcommands.h"
#include "sim/json_report.h"
#include "sim/trace_file.h"

namespace berth::sim {
namespace {

Result<> simulate(const cli::SimOptions& options) {
    const Study study = BERTH_TRY(run_study(BERTH_TRY(read_trace(options.operands.at(0))), options));
    return write_all(STDOUT_FILENO, json_report(study));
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
