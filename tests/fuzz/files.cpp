/// Files that people write, and what other programs print.

#include "base/text.h"
#include "cli/berth/allotment.h"
#include "cli/manual/typed_line.h"
#include "config/load.h"
#include "contain/hierarchy.h"
#include "fuzz/targets.h"
#include "portal/http.h"
#include "request/batch_command.h"
#include "request/launch_command.h"
#include "request/words.h"
#include "shepherd/transfer/rsync.h"
#include "sim/trace_file.h"
#include "support/scratch_folder.h"
#include "trust/token.h"

namespace berth::fuzz {
namespace {

std::string write(const std::string& name, std::string_view text) {
    static const ScratchFolder folder{"/dev/shm"};
    return folder.write(name, text);
}

void try_allotment(std::string_view input) {
    Variables variables{""};
    for (const std::string_view line : split(input, '\n')) {
        if (line.contains('=')) variables.put(line);
    }
    const auto allotment = cli::read_allotment(variables);
    const auto sightings = cli::read_sightings(input, "/state");
    if (allotment && sightings) std::ignore = cli::plan_site(*allotment, *sightings, {"head", 7000});
}

}  // namespace

/// A line "%" starts the next of the five files.
void try_configuration(std::string_view input) {
    std::string path;
    for (const char* name : {"slurm.conf", "gres.conf", "topology.conf", "cgroup.conf", "berth.conf"}) {
        const std::size_t end = std::min(input.find("\n%\n"), input.size());
        const std::string written = write(name, input.substr(0, end));
        if (path.empty()) path = written;
        input.remove_prefix(std::min(end + 3, input.size()));
    }
    const auto checked = check_site(path);
    if (!checked) return require(!checked.error().message.empty(), "a refusal has a cause");
    for (const Partition& partition : checked->site.partitions) {
        for (const NodeIndex node : partition.nodes)
            require(std::to_underlying(node) < checked->site.nodes.size(), "a partition's nodes exist");
    }
}

/// Each input is a batch script, and its last line also the options of srun and of salloc.
void try_script(std::string_view input) {
    const Time now{1'800'014'400s};
    if (const auto options = read_batch_command({write("job.sh", input)}, {}, now); options && !options->is_answered())
        require(options->submission.payload.script.starts_with("#!"), "a script names its interpreter");
    if (const auto words = split_words(input.substr(input.rfind('\n') + 1))) {
        std::ignore = read_srun_command(*words, {}, now);
        std::ignore = read_salloc_command(*words, {}, now);
    }
}

void try_trace(std::string_view input) {
    const auto trace = sim::parse_trace(std::string{input}, "trace");
    if (!trace) return;
    require(std::ranges::is_sorted(trace->jobs, {}, &sim::TraceJob::submitted), "jobs are in order");
}

void try_other_programs(std::string_view input) {
    if (const auto token = find_token(input, "n1"))
        require(find_token(format_token(*token), "n1") == *token, "a token reads back");
    std::ignore = parse_endpoint(input);
    TransferProgress progress;
    std::ignore = read_progress_line(input, progress);
    std::ignore = read_remark(input);
    std::ignore = RsyncOutcome{.errors = std::string{input}}.cause();
    std::ignore = parse_hierarchy(input, input);
    require(!cli::typed_words(input).empty(), "there is a word at the cursor");
    const portal::Request request{.headers = {{"Cookie", std::string{input}}, {"X-Forwarded-For", std::string{input}}}};
    std::ignore = request.cookies("berth");
    std::ignore = request.address();
    try_allotment(input);
}

}  // namespace berth::fuzz
