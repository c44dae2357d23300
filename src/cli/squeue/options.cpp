#include "cli/squeue/options.h"

#include <array>
#include <cstdlib>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/terminal.h"
#include "syntax/hostlist.h"

namespace berth::cli::squeue {
namespace {

constexpr std::string_view default_format = "%.18i %.9P %.8j %.8u %.2t %.10M %.6D %R";
constexpr std::string_view long_format = "%.18i %.9P %.8j %.8u %.8T %.10M %.9l %.6D %R";
constexpr std::string_view start_format = "%.18i %.9P %.8j %.8u %.2t %.19S %.6D %20Y %R";
constexpr std::string_view step_format = "%.15i %.8j %.9P %.8u %.9M %N";
constexpr std::string_view all_step_fields = "%b|%i|%j|%l|%u|%A|%M|%N|%P|%S|%U|";
constexpr std::string_view all_job_fields =
    "%a|%b|%c|%d|%e|%f|%g|%h|%i|%j|%k|%l|%m|%n|%o|%p|%q|%r|%s|%t|%u|%v|%w|%x|%y|%z|"
    "%A|%B|%C|%D|%E|%F|%G|%H|%I|%J|%K|%L|%M|%N|%O|%P|%Q|%R|%S|%T|%U|%V|%W|%X|%Y|%Z";

Result<> take_states(Options& options, std::string_view list) {
    options.states.clear();
    const auto taken = options.add_states(list);
    if (taken) return {};
    return fail(
        fmt::format("squeue: error: Invalid job state specified: {}\nsqueue: error: Valid job states include: {}\n",
                    taken.error().message, job_state_names()));
}

Result<> take_nodes(Options& options, std::string_view list) {
    auto names = expand_hostlist(list);
    if (!names || names->empty())
        return fail(fmt::format("squeue: error: Invalid node name {}", list), names ? "" : names.error().message);
    options.nodes = std::move(*names);
    return {};
}

Result<> take_interval(Options& options, std::string_view seconds) {
    options.interval = BERTH_TRY(parse_interval("squeue", seconds));
    return {};
}

Result<> take_me(Options& options, std::string_view /*value*/) {
    options.users = {own_user()};
    return {};
}

using O = Options;

// clang-format off
constexpr auto flags = std::to_array<Flag<O>>({
    {{"account|accounts", 'A', "LIST", "only jobs of these accounts", "SQUEUE_ACCOUNT"}, store_items<&O::accounts>},
    {{"all", 'a', "", "jobs of hidden partitions too", "SQUEUE_ALL"}, set<&O::hidden>},
    {{"array", 'r', "", "a line for each waiting task of an array", "SQUEUE_ARRAY"}, set<&O::each_task>},
    {{"array-unique", 0, "", "no effect: a task that differs has its own line already"}, no_effect},
    {{"clusters|cluster", 'M', "LIST", "this cluster's name, or all", "SLURM_CLUSTERS"}, store<&O::clusters>},
    {{"federation", 0, "", no_federation, "SQUEUE_FEDERATION"}},
    {{"format", 'o', "FORMAT", "columns by letter: \"%.18i %j\" [SQUEUE_FORMAT]"}, store<&O::format>},
    {{"Format", 'O', "FORMAT", "columns by name: JobID:.18,Name [SQUEUE_FORMAT2]"}, store<&O::named_format>},
    {{"hide", 0, "", "no jobs of hidden partitions"}, set<&O::hidden, false>},
    {{"iterate", 'i', "SECONDS", "report again and again"}, take_interval},
    {{"jobs", 'j', "[LIST]", "only these jobs"}, store<&O::job_list>},
    {{"json", 0, "", no_json}},
    {{"licenses|license", 'L', "LIST", "only jobs with these licences", "SQUEUE_LICENSES"}, store_items<&O::licences>},
    {{"local", 0, "", "no effect: there is one cluster"}, no_effect},
    {{"long", 'l', "", "add the date, the full state and the time limit"}, set<&O::long_form>},
    {{"me", 0, "", "only your jobs"}, take_me},
    {{"name", 'n', "LIST", "only jobs with these names", "SQUEUE_NAMES"}, store_items<&O::names>},
    {{"noconvert", 0, "", "keep sizes in megabytes"}, set<&O::convert, false>},
    {{"nodelist|nodes|node", 'w', "HOSTS", "only jobs on these nodes"}, take_nodes},
    {{"noheader", 'h', "", "leave out the header"}, set<&O::no_header>},
    {{"partitions|partition", 'p', "LIST", "only jobs of these partitions", "SQUEUE_PARTITION"},
     store_items<&O::partitions>},
    {{"priority", 'P', "", "a line for each partition of a waiting job", "SQUEUE_PRIORITY"}, set<&O::each_partition>},
    {{"qos", 'q', "LIST", "only jobs with these qualities of service", "SQUEUE_QOS"}, store_items<&O::qos>},
    {{"reservation", 'R', "NAME", "only jobs of this reservation"}, store_items<&O::reservations>},
    {{"sibling", 0, "", no_federation, "SQUEUE_SIBLING"}},
    {{"sort", 'S', "KEYS", "order by these letters of -o; a minus reverses one", "SQUEUE_SORT"}, store<&O::sort>},
    {{"start", 0, "", "waiting jobs, with their expected start"}, set<&O::start>},
    {{"states", 't', "LIST", "only jobs in these states, or all", "SQUEUE_STATES"}, take_states},
    {{"steps", 's', "[LIST]", "list steps instead of jobs"}, store<&O::step_list>},
    {{"user|users", 'u', "LIST", "only jobs of these users", "SQUEUE_USERS"}, store_items<&O::users>},
    {{"verbose", 'v', "", "no effect: there is no log of plugins to show"}, no_effect},
    {{"yaml", 0, "", no_json}},
});
// clang-format on

/// The list of -j or -s may stand apart from its option, which `getopt_long` then takes for an operand.
Result<> take_jobs(Options& options) {
    std::optional<std::string>& detached = options.job_list ? options.job_list : options.step_list;
    const bool is_detached = detached && !options.operands.empty();
    if (is_detached) {
        detached = options.operands.front();
        options.operands.erase(options.operands.begin());
    }
    if (!options.operands.empty()) {
        return fail(fmt::format("squeue: error: Unrecognized option: {}", options.operands.front()),
                    "name jobs with -j ID,ID");
    }
    auto jobs = parse_job_refs(fmt::format("{},{}", options.job_list.value_or(""), options.step_list.value_or("")));
    if (!jobs) return fail(fmt::format("squeue: error: Invalid job id: {}", jobs.error().message), jobs.error().hint);
    options.jobs = std::move(*jobs);
    if (is_detached && options.jobs.empty()) options.is_void = true;
    return {};
}

}  // namespace

Format Options::chosen_format() const {
    if (named_format) return Format::of_names(*named_format);
    if (format && equals_ignoring_case(*format, "%all"))
        return Format::of_letters(step_list ? all_step_fields : all_job_fields);
    if (format) return Format::of_letters(*format);
    if (step_list) return Format::of_letters(step_format);
    if (start) return Format::of_letters(start_format);
    return Format::of_letters(long_form ? long_format : default_format);
}

std::string Options::chosen_sort() const {
    if (sort) return *sort;
    if (step_list) return "P,i";
    return start ? "S" : "P,t,-p";
}

Result<Options> parse_options(Arguments arguments) {
    constexpr Synopsis synopsis{"squeue", "", "Lists the jobs that are waiting or running."};
    Options options = BERTH_TRY(parse_flags<Options>(synopsis, flags, arguments));
    if (options.is_answered) return options;

    if (options.format && options.named_format)
        return fail("squeue: error: -O (--Format) is incompatible with -o (--format)");
    if (options.format && options.long_form) {
        return fail(
            "squeue: fatal: Options -o(--format) and -l(--long) are mutually exclusive. Please remove one and retry.");
    }
    if (!options.format && !options.named_format && !options.long_form && !options.start) {
        if (const char* const letters = std::getenv("SQUEUE_FORMAT")) {
            options.format = letters;
        } else if (const char* const names = std::getenv("SQUEUE_FORMAT2")) {
            options.named_format = names;
        }
    }
    if (options.start && options.states.empty()) options.states = {JobState::Pending};
    if (options.step_list) options.states = {JobState::Running, JobState::Suspended, JobState::Completing};
    BERTH_TRY(take_jobs(options));
    return options;
}

}  // namespace berth::cli::squeue
