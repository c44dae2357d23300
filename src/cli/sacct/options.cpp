#include "cli/sacct/options.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include <fmt/core.h>

#include "base/text.h"
#include "syntax/date.h"
#include "syntax/duration.h"
#include "syntax/hostlist.h"

namespace berth::cli::sacct {
namespace {

using O = Options;

constexpr std::string_view default_fields = "JobID,JobName,Partition,Account,AllocCPUS,State,ExitCode";
constexpr std::string_view brief_fields = "JobID,State,ExitCode,";
constexpr std::string_view long_fields =
    "JobID,JobIDRaw,JobName,Partition,MaxVMSize,MaxVMSizeNode,MaxVMSizeTask,AveVMSize,MaxRSS,MaxRSSNode,MaxRSSTask,"
    "AveRSS,MaxPages,MaxPagesNode,MaxPagesTask,AvePages,MinCPU,MinCPUNode,MinCPUTask,AveCPU,NTasks,AllocCPUS,Elapsed,"
    "State,ExitCode,AveCPUFreq,ReqCPUFreqMin,ReqCPUFreqMax,ReqCPUFreqGov,ReqMem,ConsumedEnergy,MaxDiskRead,"
    "MaxDiskReadNode,MaxDiskReadTask,AveDiskRead,MaxDiskWrite,MaxDiskWriteNode,MaxDiskWriteTask,AveDiskWrite,ReqTRES,"
    "AllocTRES,TRESUsageInAve,TRESUsageInMax,TRESUsageInMaxNode,TRESUsageInMaxTask,TRESUsageInMin,TRESUsageInMinNode,"
    "TRESUsageInMinTask,TRESUsageInTot,TRESUsageOutMax,TRESUsageOutMaxNode,TRESUsageOutMaxTask,TRESUsageOutAve,"
    "TRESUsageOutTot,";

/// In sacct, a filter that is given twice adds up.
template <auto member>
Result<> add_items(O& options, std::string_view list) {
    std::ranges::move(filter_items(list), std::back_inserter(options.*member));
    return {};
}

template <const std::string_view& fields>
Result<> add_preset(O& options, std::string_view /*value*/) {
    options.more_fields += fields;
    return {};
}

Result<> add_fields(O& options, std::string_view list) {
    options.fields += fmt::format("{},", list);
    return {};
}

Result<> add_jobs(O& options, std::string_view list) {
    auto jobs = parse_job_refs(list);
    if (!jobs || jobs->empty()) {
        return fail(fmt::format("sacct: fatal: Bad job/step specified: {}", jobs ? list : jobs.error().message),
                    jobs ? "" : jobs.error().hint);
    }
    std::ranges::move(*jobs, std::back_inserter(options.jobs));
    return {};
}

Result<> add_states(O& options, std::string_view list) {
    const auto taken = options.add_states(list);
    if (taken) return {};
    return fail(fmt::format("sacct: fatal: unrecognized job state value '{}'", taken.error().message),
                "the states are " + job_state_names());
}

Result<> take_nodes(O& options, std::string_view list) {
    auto names = expand_hostlist(list);
    if (!names) return fail(fmt::format("sacct: error: Invalid node list: {}", list), names.error().message);
    options.nodes = names->empty() ? filter_items("") : std::move(*names);
    return {};
}

Result<> take_flags(O& options, std::string_view list) {
    for (const std::string& flag : split_list(to_lower(list))) {
        if (flag != "schedsubmit" && flag != "schedmain" && flag != "schedbackfill")
            return fail(fmt::format("sacct: error: Unknown job flag: {}", flag), "write SchedMain or SchedBackfill");
        options.flags.push_back(flag);
    }
    return {};
}

Result<> take_unit(O& options, std::string_view letter) {
    const std::size_t place = std::string_view{"KMGTP"}.find(to_upper(letter.substr(0, 1)));
    if (letter.empty() || place == std::string_view::npos) {
        return fail(fmt::format(
            "sacct: error: Invalid unit type '{}'. Possible options are 'KMGTP'\nsacct: fatal: Invalid unit type",
            letter.substr(0, 1)));
    }
    options.unit = static_cast<SizeUnit>(place + 1);
    return {};
}

template <Bounds O::* member>
Result<> take_counts(O& options, std::string_view text) {
    const std::size_t dash = text.find('-');
    Bounds& bounds = options.*member;
    bounds.least = parse_number<std::uint32_t>(text.substr(0, dash));
    bounds.most = parse_number<std::uint32_t>(dash == std::string_view::npos ? text : text.substr(dash + 1));
    if (bounds.least && bounds.most) return {};
    return fail(fmt::format("sacct: error: Invalid numeric value \"{}\"", text), "write N or MIN-MAX");
}

template <std::optional<std::int64_t> Bounds::* member>
Result<> take_time_limit(O& options, std::string_view text) {
    const auto limit = parse_time_limit(text);
    if (!limit)
        return fail(fmt::format("sacct: fatal: Invalid time limit specification: {}", text), limit.error().hint);
    options.time_limit.*member = limit->count();
    return {};
}

constexpr std::string_view one_store = "the history is in the controller's store, which plain sacct reads";
using enum RuledStyle::Form;

// clang-format off
constexpr auto flags = std::to_array<Flag<O>>({
    {{"accounts", 'A', "LIST", "only jobs of these accounts"}, add_items<&O::accounts>},
    {{"allclusters", 'L', "", "no effect: there is one cluster"}, no_effect},
    {{"allocations", 'X', "", "no lines for steps"}, set<&O::allocations_only>},
    {{"allusers", 'a', "", "everyone's jobs"}, set<&O::all_users>},
    {{"associations", 'x', "LIST", "only jobs of these association ids"}, add_items<&O::associations>},
    {{"batch-script", 'B', "", "print the scripts of the jobs of -j"}, set<&O::scripts>},
    {{"brief", 'b', "", "the id, state and exit code"}, add_preset<brief_fields>},
    {{"clusters|cluster", 'M', "LIST", "this cluster's name, or all"}, store<&O::clusters>},
    {{"completion", 'c', "", one_store}},
    {{"constraints", 'C', "LIST", "only jobs that asked for all of these features"}, add_items<&O::constraints>},
    {{"delimiter", 0, "TEXT", "what -p and -P put between values"}, store<&O::delimiter>},
    {{"duplicates", 'D', "", "the earlier attempts of requeued jobs too"}, set<&O::duplicates>},
    {{"endtime", 'E', "TIME", "the end of the time to cover"}, store<&O::end>},
    {{"env-vars", 0, "", "a job's environment may hold secrets, so the controller gives it only to its node"}},
    {{"federation", 0, "", no_federation, "SACCT_FEDERATION"}},
    {{"file", 'f', "PATH", "read purged jobs, from ArchiveDir or a file in it"}, store<&O::archive>},
    {{"flags", 'F', "LIST", "only jobs started by SchedMain or SchedBackfill"}, take_flags},
    {{"format|fields", 'o', "LIST", "columns, each NAME or NAME%WIDTH [SACCT_FORMAT]"}, add_fields},
    {{"group|gid", 'g', "LIST", "only jobs of these groups"}, add_items<&O::groups>},
    {{"helpformat|help-fields", 'e', "", "list the names of columns"}, set<&O::list_fields>},
    {{"jobs", 'j', "LIST", "only these jobs or steps"}, add_jobs},
    {{"json", 0, "", no_json}},
    {{"local", 0, "", "no effect: there is one cluster"}, no_effect},
    {{"long", 'l', "", "the columns about usage"}, add_preset<long_fields>},
    {{"name", 0, "LIST", "only jobs with these names"}, add_items<&O::names>},
    {{"ncpus", 'I', "MIN-MAX", "only jobs that held so many CPUs"}, take_counts<&O::cpu_count>},
    {{"nnodes", 'i', "MIN-MAX", "only jobs that held so many nodes"}, take_counts<&O::node_count>},
    {{"noconvert", 0, "", "keep sizes in the unit that they are counted in"}, set<&O::convert, false>},
    {{"nodelist", 'N', "HOSTS", "only jobs that ran on these nodes"}, take_nodes},
    {{"noheader", 'n', "", "leave out the header"}, set<&O::no_header>},
    {{"parsable", 'p', "", "end each value with a bar"}, set<&O::form, Terminated>},
    {{"parsable2", 'P', "", "put a bar between values"}, set<&O::form, Separated>},
    {{"partition", 'r', "LIST", "only jobs of these partitions"}, add_items<&O::partitions>},
    {{"qos", 'q', "LIST", "only jobs with these qualities of service"}, add_items<&O::qos>},
    {{"reason", 'R', "LIST", "only jobs with these values of Reason"}, add_items<&O::reasons>},
    {{"starttime", 'S', "TIME", "the start of the time to cover"}, store<&O::start>},
    {{"state", 's', "LIST", "only jobs that were in these states in that time"}, add_states},
    {{"timelimit-max", 'K', "TIME", "with -k, only jobs with a limit up to this"}, take_time_limit<&Bounds::most>},
    {{"timelimit-min", 'k', "TIME", "only jobs with this time limit"}, take_time_limit<&Bounds::least>},
    {{"truncate", 'T', "", "cut each job's start and end to the time covered"}, set<&O::truncate>},
    {{"units", 0, "K|M|G|T|P", "give sizes in this unit"}, take_unit},
    {{"use-local-uid", 0, "", "no effect: a user has one id on the cluster"}, no_effect},
    {{"user|uid", 'u', "LIST", "only jobs of these users"}, add_items<&O::users>},
    {{"verbose", 'v', "", "say what time is covered"}, set<&O::verbose>},
    {{"wckeys", 'W', "LIST", "only jobs with these workload keys"}, add_items<&O::wckeys>},
    {{"whole-hetjob", 0, "[yes|no]", "no effect: no job is heterogeneous"}, no_effect},
    {{"yaml", 0, "", no_json}},
});
// clang-format on

Result<Time> read_time(std::string_view text, Time now) {
    const auto time = parse_date(text, now, Tense::Past);
    if (time) return *time;
    return fail(fmt::format("Invalid time specification (pos=0): {}", text), time.error().hint);
}

}  // namespace

std::string Options::chosen_fields() const {
    if (!fields.empty() || !more_fields.empty()) return fields + more_fields;
    const char* const inherited = std::getenv("SACCT_FORMAT");
    return std::string{inherited && *inherited ? inherited : default_fields};
}

Result<Interval> Options::window(Time now) const {
    const bool by_state = !states.empty();
    const bool is_timeless = !jobs.empty() || archive;
    Time from = is_timeless ? Time{} : now;
    if (start) {
        from = BERTH_TRY(read_time(*start, now));
    } else if (!is_timeless && !by_state) {
        from = BERTH_TRY(read_time("today", now));
    }
    Time until = by_state && start ? from : now;
    if (end) until = BERTH_TRY(read_time(*end, now));
    if (from <= until) return Interval{from, until};
    return fail(fmt::format("sacct: error: Start time ({}) requested is after end time ({}).", format_date(from),
                            format_date(until)),
                start ? "" : "give a start time with -S");
}

Result<Options> parse_options(Arguments arguments) {
    constexpr Synopsis synopsis{"sacct", "", "Lists past and present jobs, and what they used.", true};
    Options options = BERTH_TRY(parse_flags<Options>(synopsis, flags, arguments));
    if (!options.operands.empty()) {
        return fail(fmt::format("sacct: error: Unknown arguments:\nsacct: error:  {}",
                                join(options.operands, "\nsacct: error:  ")),
                    "name jobs with -j ID,ID");
    }
    if (options.scripts && options.jobs.empty())
        return fail("sacct: fatal: --batch-script needs the jobs to be named with -j");
    if (options.scripts && options.archive) return fail("sacct: fatal: an archive holds no scripts");
    if (std::ranges::find(options.users, "-1") != options.users.end()) options.all_users = true;
    if (options.all_users) options.users.clear();
    return options;
}

}  // namespace berth::cli::sacct
