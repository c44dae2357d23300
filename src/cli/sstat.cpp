/// sstat: asks the nodes what running steps have used, and prints it in sacct's columns.

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/flags.h"
#include "cli/live/usage.h"
#include "cli/queries.h"
#include "cli/sacct/report.h"
#include "cli/terminal.h"

namespace berth::cli {
namespace sstat {
namespace {

constexpr Console console{"sstat"};

constexpr std::string_view default_fields =
    "JobID,MaxVMSize,MaxVMSizeNode,MaxVMSizeTask,AveVMSize,MaxRSS,MaxRSSNode,MaxRSSTask,AveRSS,MaxPages,MaxPagesNode,"
    "MaxPagesTask,AvePages,MinCPU,MinCPUNode,MinCPUTask,AveCPU,NTasks,AveCPUFreq,ReqCPUFreqMin,ReqCPUFreqMax,"
    "ReqCPUFreqGov,ConsumedEnergy,MaxDiskRead,MaxDiskReadNode,MaxDiskReadTask,AveDiskRead,MaxDiskWrite,"
    "MaxDiskWriteNode,MaxDiskWriteTask,AveDiskWrite,TRESUsageInAve,TRESUsageInMax,TRESUsageInMaxNode,"
    "TRESUsageInMaxTask,TRESUsageInMin,TRESUsageInMinNode,TRESUsageInMinTask,TRESUsageInTot,TRESUsageOutAve,"
    "TRESUsageOutMax,TRESUsageOutMaxNode,TRESUsageOutMaxTask,TRESUsageOutMin,TRESUsageOutMinNode,TRESUsageOutMinTask,"
    "TRESUsageOutTot";

struct Options : Invocation, RuledStyle, SizeStyle {
    std::string fields;
    std::string jobs;
    bool all_steps = false;
    bool list_fields = false;
};

template <std::string Options::* member>
Result<> append(Options& options, std::string_view list) {
    options.*member += fmt::format("{},", list);
    return {};
}

using enum RuledStyle::Form;

// clang-format off
constexpr auto flags = std::to_array<Flag<Options>>({
    {{"allsteps", 'a', "", "every running step, not only the first"}, set<&Options::all_steps>},
    {{"format|fields", 'o', "LIST", "columns, each NAME or NAME%WIDTH"}, append<&Options::fields>},
    {{"helpformat", 'e', "", "list the names of columns"}, set<&Options::list_fields>},
    {{"jobs", 'j', "LIST", "the jobs or steps to report"}, append<&Options::jobs>},
    {{"noconvert", 0, "", "keep sizes in the unit that they are counted in"}, set<&Options::convert, false>},
    {{"noheader", 'n', "", "leave out the header"}, set<&Options::no_header>},
    {{"parsable", 'p', "", "end each value with a bar"}, set<&Options::form, Terminated>},
    {{"parsable2", 'P', "", "put a bar between values"}, set<&Options::form, Separated>},
    {{"pidformat", 'i', "", "`srun --jobid=JOB --overlap ps x` lists your processes on the job's nodes"}},
    {{"verbose", 'v', "", "no effect: there is no log of plugins to show"}, no_effect},
});
// clang-format on

/// Those of sacct's that are about a step's usage.
std::vector<sacct::Field> fields() {
    const std::vector<std::string_view> usual = split(default_fields, ',');
    std::vector<sacct::Field> chosen;
    for (const sacct::Field& field : sacct::fields()) {
        if (field.header == "NodeList") chosen.push_back({"Nodelist", 20, field.value});
        if (field.header == "NTasks") {
            chosen.push_back(field);
            chosen.push_back({"Pids", 20, blank});
        } else if (std::ranges::count(usual, field.header) > 0 || field.header == "ConsumedEnergyRaw" ||
                   field.header == "ReqCPUFreq") {
            chosen.push_back(field);
        }
    }
    return chosen;
}

class Report {
public:
    Report(const Options& options, const sacct::Table& table)
        : options_{options},
          table_{table},
          context_{.notation = current_notation(console, true), .sizes = static_cast<const SizeStyle&>(options)} {}

    /// As in Slurm, a job that cannot be reported is named on standard error and is no failure.
    Result<> add(const JobRef& ref) {
        auto jobs = list_jobs(client_, {.jobs = {ref}}, {.hidden = true, .steps = true});
        if (!jobs && jobs.error().denial != Denial::InvalidJobId) return fail_with("sstat: error: ", jobs.error());
        if (!jobs) return complain(fmt::format("couldn't get steps for job {}", ref.id), jobs.error().hint);
        std::erase_if(*jobs, [](const Job& job) { return !job.run || has_ended(job.state); });
        std::ranges::sort(*jobs, {}, &Job::id);
        add_script_steps(*jobs);

        bool has_any = false;
        for (const Job& job : *jobs) {
            for (const Step& step : job.run->steps) {
                const bool takes_first = ref.step.empty() && !options_.all_steps;
                if (!is_named({&ref, 1}, job, step) || (takes_first && is_script(step))) continue;
                has_any = true;
                BERTH_TRY(add(job, step));
                if (takes_first) break;
            }
        }
        if (has_any) return {};
        if (!ref.step.empty()) return complain(fmt::format("StepId={} not found running.", to_string(ref)), "");
        if (jobs->empty()) return complain(fmt::format("No steps running for job {}", ref.id), "");
        console.advise(fmt::format("job {} runs no srun; --allsteps shows a batch script too", to_string(ref)));
        return {};
    }

private:
    Result<> add(const Job& job, const Step& step) {
        const Verdict<Usage> usage = measure_step(dir_, job, step);
        if (!usage) {
            const Denial denial = usage.error().denial;
            return complain(fmt::format("problem getting step_layout for StepId={}.{}: {}", job.id, step_label(step),
                                        to_string(denial == Denial::AccessDenied ? Denial::InvalidUser : denial)),
                            usage.error().hint);
        }
        std::string line;
        table_.append_row(line, sacct::Record{job, context_, &step, &*usage}, context_.notation);
        print(line);
        return {};
    }

    static Result<> complain(std::string_view message, std::string_view hint) {
        console.error(message);
        console.advise(hint);
        return {};
    }

    const Options& options_;
    const sacct::Table& table_;
    const sacct::Context context_;
    const StateDir dir_ = StateDir::find();
    Client client_{dir_};
};

Result<> run(Arguments arguments) {
    constexpr Synopsis synopsis{"sstat", "[JOB[.STEP]]", "Says what running steps have used so far.", true};
    const Options options = BERTH_TRY(parse_flags<Options>(synopsis, flags, arguments));
    const std::vector<sacct::Field> known = fields();
    if (options.list_fields) print(sacct::list_fields(known));
    if (options.is_answered || options.list_fields) return {};

    const auto jobs = parse_job_refs(options.jobs + join(options.operands, ","));
    if (!jobs)
        return fail(fmt::format("sstat: fatal: Bad job/step specified: {}", jobs.error().message), jobs.error().hint);
    if (jobs->empty()) return fail("sstat: error: You didn't give me any jobs to stat.", "name them with -j ID,ID");
    const sacct::Table table{
        BERTH_TRY(sacct::choose_columns("sstat", known, options.fields.empty() ? default_fields : options.fields)),
        options};

    std::string header;
    table.append_header(header);
    print(header);
    Report report{options, table};
    for (const JobRef& ref : *jobs) BERTH_TRY(report.add(ref));
    return {};
}

}  // namespace
}  // namespace sstat

int run_sstat(Arguments arguments) { return conclude(sstat::console, sstat::run(arguments)); }

}  // namespace berth::cli
