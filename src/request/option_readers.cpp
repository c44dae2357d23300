#include "request/option_readers.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <initializer_list>

#include <fmt/core.h>

#include "base/text.h"
#include "model/refusal.h"
#include "request/process_limits.h"
#include "syntax/count.h"
#include "syntax/date.h"
#include "syntax/duration.h"
#include "syntax/memory.h"

namespace berth::readers {
namespace {

using Form = Rejection::Form;
using Words = std::initializer_list<std::string_view>;

bool is_digits(std::string_view text) { return !text.empty() && text.find_first_not_of("0123456789") == text.npos; }

/// The place of `text` among `words`, in any letter case.
Parsed<std::size_t> choose(const OptionUse& use, std::string_view text, Words words) {
    const auto* const found = std::ranges::find_if(words, [&](auto word) { return equals_ignoring_case(word, text); });
    if (found != words.end()) return found - words.begin();
    std::vector<std::string> names{words.begin(), words.end()};
    std::erase(names, "");
    return invalid(use, {fmt::format("\"{}\" is not one of {}", text, join(names, ", "))});
}

template <class T>
Parsed<T> specified(const OptionUse& use, Result<T> value) {
    if (!value) return invalid(use, value.error());
    return std::move(*value);
}

std::unexpected<Rejection> unsupported(std::string_view what, std::string_view why) {
    return reject(Form::Option, fmt::format("--{} is not supported", what), std::string{why});
}

/// With Slurm's k and m, for 1024 and its square.
Parsed<std::uint32_t> node_count(std::string_view text) {
    const std::int64_t count = parse_scaled(text, "km", max_count).value_or(0);
    if (count > 0 && std::cmp_less_equal(count, max_count)) return static_cast<std::uint32_t>(count);
    return reject(Form::Option, fmt::format("\"{}\" is not a valid node count", text),
                  fmt::format("write N or MIN-MAX, from 1 to {}", max_count));
}

}  // namespace

std::unexpected<Rejection> invalid(const OptionUse& use, const Error& cause) {
    return reject(Form::Option, fmt::format("Invalid --{} specification", use.option->name),
                  cause.hint.empty() ? cause.message : fmt::format("{}; {}", cause.message, cause.hint));
}

Parsed<std::uint32_t> parse_count(const OptionUse& use, std::string_view text) {
    const std::string_view digits = trim(text).substr(trim(text).starts_with('+') ? 1 : 0);
    const auto count = parse_number<std::uint32_t>(digits);
    if (count && *count > 0 && *count <= max_count) return *count;
    const std::string range = fmt::format("--{} takes a whole number from 1 to {}", use.option->name, max_count);
    if (is_digits(digits) && count != 0) {
        return reject(Form::Submission, std::string{to_string(Denial::TooManyCpus)}, range);
    }
    return reject(Form::Request, fmt::format("Invalid numeric value \"{}\" for --{}.", text, use.option->name), range);
}

Parsed<std::uint32_t> parse_whole(const OptionUse& use) {
    if (const auto number = parse_number<std::uint32_t>(trim(use.text))) return *number;
    return reject(Form::Request, fmt::format("Invalid numeric value \"{}\" for --{}.", use.text, use.option->name));
}

Parsed<Mebibytes> parse_size(const OptionUse& use) { return specified(use, parse_memory(use.text)); }

Parsed<Duration> parse_limit(const OptionUse& use) {
    const Duration duration = BERTH_TRY(specified(use, parse_time_limit(use.text)));
    return duration == 0s ? unlimited : duration;
}

Parsed<Time> parse_moment(const OptionUse& use, Time now) {
    return specified(use, parse_date(use.text, now, Tense::Future));
}

std::string parse_path(const OptionUse& use) { return equals_ignoring_case(use.text, "none") ? "/dev/null" : use.text; }

Parsed<> refuse(const OptionUse& use, JobOptions&) { return unsupported(use.option->name, use.option->help); }

Parsed<> account(const OptionUse& use, JobOptions& options) {
    options.submission.request.account = to_lower(use.text);
    return {};
}

Parsed<> qos(const OptionUse& use, JobOptions& options) {
    options.submission.request.qos = to_lower(use.text);
    return {};
}

Parsed<> clusters(const OptionUse& use, JobOptions& options) {
    options.clusters = split_list(to_lower(use.text));
    return {};
}

Parsed<> nodes(const OptionUse& use, JobOptions& options) {
    const std::string_view text = trim(use.text);
    const std::size_t dash = text.find('-', 1);
    const std::uint32_t least = BERTH_TRY(node_count(text.substr(0, dash)));
    const std::uint32_t most = dash == text.npos ? least : BERTH_TRY(node_count(text.substr(dash + 1)));
    if (most < least) {
        return reject(Form::Option,
                      fmt::format("Maximum node count {} is less than minimum node count {}", most, least));
    }
    options.resources().min_nodes = least;
    options.resources().max_nodes = most;
    return {};
}

Parsed<> node_list(const OptionUse& use, JobOptions& options) {
    options.resources().required_nodes = use.text;
    options.node_file.clear();
    return {};
}

Parsed<> extra_node_info(const OptionUse& use, JobOptions& options) {
    ResourceRequest& resources = options.resources();
    const std::array levels{&resources.sockets_per_node, &resources.cores_per_socket, &resources.threads_per_core};
    const auto fields = split(use.text, ':');
    if (fields.empty() || fields.size() > levels.size()) return invalid(use, {"write SOCKETS[:CORES[:THREADS]]"});
    for (std::size_t i = 0; i < fields.size(); ++i) {
        levels[i]->reset();
        // Of a range, only the low end selects nodes.
        if (!fields[i].empty() && fields[i] != "*")
            *levels[i] = BERTH_TRY(parse_count(use, fields[i].substr(0, fields[i].find('-'))));
    }
    options.has_node_shape = true;
    return {};
}

Parsed<> exclusive(const OptionUse& use, JobOptions& options) {
    const std::size_t mode = BERTH_TRY(choose(use, use.text, {"", "exclusive", "oversubscribe", "user", "mcs"}));
    if (mode > 2) return unsupported("exclusive=" + use.text, "plain --exclusive keeps every other job off the nodes");
    options.resources().exclusive = mode < 2;
    return {};
}

Parsed<> hint(const OptionUse& use, JobOptions& options) {
    if (equals_ignoring_case(use.text, "help"))
        return reject(Form::Request, "--hint takes compute_bound, memory_bound, multithread or nomultithread");
    if (const auto known = choose(use, use.text, {"compute_bound", "memory_bound", "multithread", "nomultithread"});
        !known) {
        return reject(Form::Request, fmt::format("unrecognized --hint argument \"{}\", see --hint=help", use.text),
                      known.error().error.hint);
    }
    options.hint = to_lower(use.text);
    return {};
}

/// It acts earlier, when the directives are gathered.
Parsed<> ignore_pbs(const OptionUse& /*use*/, JobOptions& /*options*/) { return {}; }

Parsed<> distribution(const OptionUse& use, JobOptions& options) {
    const std::string text = to_lower(use.text);
    StepRequest& step = options.step;
    step.pack = false;
    options.variables.erase("SLURM_DIST_PLANESIZE");
    if (text.starts_with("plane")) {
        const auto size = text.starts_with("plane=") ? parse_number<std::uint16_t>(text.substr(6)) : std::nullopt;
        if (!size || *size == 0) return invalid(use, {"write plane=SIZE"});
        step.distribution = Distribution::Plane;
        step.plane_size = *size;
        options.variables["SLURM_DISTRIBUTION"] = "plane";
        options.variables["SLURM_DIST_PLANESIZE"] = std::to_string(*size);
        return {};
    }
    if (text.starts_with("arbitrary")) {
        if (options.command != Srun) return unsupported("distribution=arbitrary", "give it to srun, inside the job");
        step.distribution = Distribution::Arbitrary;
        options.variables.erase("SLURM_DISTRIBUTION");
        return {};
    }

    if (text.empty()) return invalid(use, {"it names no distribution"});
    step.distribution = Distribution::Block;
    for (const std::string_view part : split(text, ',')) {
        if (part == "pack" || part == "nopack") {
            step.pack = part == "pack";
            continue;
        }
        const auto levels = split(part, ':');
        if (levels.empty() || levels.size() > 3) return invalid(use, {"write NODES[:SOCKETS[:CORES]][,Pack]"});
        if (BERTH_TRY(choose(use, levels[0], {"cyclic", "block", "*"})) == 0) step.distribution = Distribution::Cyclic;
        for (const std::string_view level : std::span{levels}.subspan(1))
            BERTH_TRY(choose(use, level, {"block", "cyclic", "fcyclic", "*"}));
        if (part.substr(levels[0].size()).contains("cyclic"))
            options.advice.emplace_back("--distribution: within a node, tasks take CPUs in order; see --cpu-bind");
    }
    options.variables["SLURM_DISTRIBUTION"] = use.text;
    return {};
}

Parsed<> gpu_bind(const OptionUse& use, JobOptions& options) {
    options.launch.gpus = BERTH_TRY(specified(use, parse_gpu_binding(use.text)));
    options.variables["SLURM_GPU_BIND"] = use.text;
    return {};
}

/// The kernel prefers memory that is local to a task, so what srun takes of this needs nothing done.
Parsed<> memory_bind(const OptionUse& use, JobOptions& options) {
    constexpr std::size_t bindings = 3;
    const std::string_view head = std::string_view{use.text}.substr(0, use.text.find(':'));
    if (head.empty()) return invalid(use, {"it names no kind of binding"});
    for (const std::string_view word : split(head, ',')) {
        const std::size_t kind = BERTH_TRY(choose(use, word,
                                                  {"rank", "map_mem", "mask_mem", "verbose", "v", "quiet", "q", "none",
                                                   "no", "prefer", "p", "local", "sort"}));
        if (kind >= bindings) continue;
        constexpr std::string_view way_out = "start the program through numactl";
        if (options.command == Srun) return unsupported(fmt::format("mem-bind={}", word), way_out);
        // As the default of the job's steps, it would have each of them refused.
        options.advice.push_back(fmt::format("--mem-bind={} has no effect; {}", word, way_out));
        options.variables.erase("SLURM_MEM_BIND");
        return {};
    }
    options.variables["SLURM_MEM_BIND"] = use.text;
    return {};
}

Parsed<> nice(const OptionUse& use, JobOptions& options) {
    constexpr std::int64_t furthest = 2'147'483'645;
    const auto value =
        use.text.empty() ? 100 : parse_number<std::int64_t>(use.text.substr(use.text.starts_with('+') ? 1 : 0));
    if (!value) return invalid(use, {fmt::format("\"{}\" is not a whole number", use.text)});
    if (*value > furthest || *value < -furthest)
        return reject(Form::Option, fmt::format("Invalid --nice value, out of range (+/- {})", furthest));
    options.submission.request.nice = static_cast<std::int32_t>(*value);
    return {};
}

Parsed<> priority(const OptionUse& use, JobOptions& options) {
    constexpr std::uint32_t top = 0xfffffffd;
    const auto value = equals_ignoring_case(use.text, "TOP") ? top : parse_number<std::uint32_t>(use.text);
    if (!value || *value > top) return invalid(use, {fmt::format("write TOP, or a number up to {}", top)});
    options.submission.priority = value;
    return {};
}

Parsed<> kill_on_invalid_dependency(const OptionUse& use, JobOptions& options) {
    options.submission.request.cancel_on_invalid_dependency = BERTH_TRY(choose(use, use.text, {"yes", "no"})) == 0;
    return {};
}

Parsed<> no_kill(const OptionUse& use, JobOptions& options) {
    options.submission.request.survive_node_failure = BERTH_TRY(choose(use, use.text, {"", "set", "off", "no"})) < 2;
    return {};
}

Parsed<> open_mode(const OptionUse& use, JobOptions& options) {
    const bool append = BERTH_TRY(choose(use, use.text, {"append", "a", "truncate", "t"})) < 2;
    options.submission.files.append = append;
    options.variables["SLURM_OPEN_MODE"] = append ? "a" : "t";
    return {};
}

Parsed<> signal(const OptionUse& use, JobOptions& options) {
    const WarningSignal warning = BERTH_TRY(specified(use, parse_warning_signal(use.text)));
    if (warning.batch_shell && options.command != Sbatch) return invalid(use, {"only a batch job has a script for B:"});
    options.submission.request.warning = warning;
    return {};
}

/// Unlike every other option, its uses add up.
Parsed<> mail_type(const OptionUse& use, JobOptions& options) {
    // In the order that scontrol shows. ALL is the six from INVALID_DEPEND on.
    const Words names{"ARRAY_TASKS",   "INVALID_DEPEND", "BEGIN",         "END",        "FAIL", "REQUEUE", "STAGE_OUT",
                      "TIME_LIMIT_50", "TIME_LIMIT_80",  "TIME_LIMIT_90", "TIME_LIMIT", "ALL",  "NONE"};
    constexpr std::size_t events = 11;
    constexpr std::uint32_t all = 0b111'1110;
    const std::vector<std::string> words = split_list(use.text);
    std::size_t unknown = 0;
    for (const std::string& word : words) {
        // Slurm passes over an unknown word beside a known one, so scripts in use have them.
        if (const auto place = choose(use, word, names)) {
            options.mail_events |= *place < events ? 1U << *place : *place == events ? all : 0;
        } else if (++unknown == words.size()) {
            return std::unexpected{place.error()};
        } else if (unknown == 1) {
            options.advice.push_back("--mail-type: " + place.error().error.hint);
        }
    }
    std::vector<std::string> chosen;
    for (std::size_t i = 0; i < events; ++i) {
        if ((options.mail_events >> i & 1) != 0) chosen.emplace_back(names.begin()[i]);
    }
    options.submission.request.mail_types = join(chosen, ",");
    return {};
}

Parsed<> get_user_env(const OptionUse& use, JobOptions& options) {
    const std::size_t mode = std::min(use.text.find_first_not_of("0123456789"), use.text.size());
    BERTH_TRY(choose(use, use.text.substr(mode), {"", "L", "S"}));
    options.submission.payload.login_environment = true;
    return {};
}

Parsed<> propagate(const OptionUse& use, JobOptions& options) {
    const auto chosen = parse_limit_names(use.text);
    if (!chosen)
        return reject(Form::Request, fmt::format("--propagate={} is not valid.", use.text), chosen.error().message);
    options.propagated_limits = *chosen;
    return {};
}

Parsed<> profile(const OptionUse& use, JobOptions& options) {
    return equals_ignoring_case(use.text, "none") ? Parsed<>{} : refuse(use, options);
}

Parsed<> job_id(const OptionUse& use, JobOptions& options) {
    auto job = parse_job_ref(trim(use.text));
    if (!job || !job->step.empty() || (job->tasks && job->tasks->size() != 1)) {
        return reject(Form::Request, fmt::format("Invalid numeric value \"{}\" for --jobid.", use.text),
                      "write ID or ID_TASK");
    }
    options.launch.job = std::move(*job);
    return {};
}

Parsed<> mpi(const OptionUse& use, JobOptions& options) {
    options.launch.mpi = use.text == "list" ? Mpi::List : parse_mpi(use.text);
    if (options.launch.mpi) return {};
    return reject(Form::Request, fmt::format("Invalid MPI type '{}', --mpi=list for acceptable types", use.text),
                  "use --mpi=pmix, or start the program with its library's mpirun or mpiexec");
}

Parsed<> cpu_bind(const OptionUse& use, JobOptions& options) {
    const auto binding = parse_cpu_binding(use.text);
    if (!binding)
        return reject(Form::Request, fmt::format("unrecognized --cpu-bind argument \"{}\"", use.text),
                      binding.error().message);
    options.launch.cpus = *binding;
    return {};
}

Parsed<> kill_on_bad_exit(const OptionUse& use, JobOptions& options) {
    options.launch.kill_on_bad_exit = use.text.empty() || BERTH_TRY(parse_whole(use)) != 0;
    return {};
}

/// To Slurm, one second is now and zero is never.
Parsed<> immediate(const OptionUse& use, JobOptions& options) {
    const Duration seconds{use.text.empty() ? 1 : BERTH_TRY(parse_whole(use))};
    options.launch.patience = seconds == 0s ? unlimited : seconds == 1s ? 0s : std::min(seconds, unlimited);
    return {};
}

Parsed<> kill_command(const OptionUse& use, JobOptions& options) {
    options.launch.kill_signal = use.text.empty() ? SIGTERM : BERTH_TRY(specified(use, parse_signal(use.text)));
    return {};
}

// The options without effect. A wrong value is still wrong, and would fail under Slurm.

Parsed<> accounting_frequency(const OptionUse& use, JobOptions&) {
    for (const std::string_view item : split(use.text, ',')) {
        const std::size_t equals = item.find('=');
        if (equals != item.npos)
            BERTH_TRY(choose(use, item.substr(0, equals), {"task", "energy", "network", "filesystem"}));
        if (!is_digits(item.substr(equals + 1))) return invalid(use, {"write TYPE=SECONDS"});
    }
    return {};
}

Parsed<> any_number(const OptionUse& use, JobOptions&) {
    BERTH_TRY(parse_whole(use));
    return {};
}

Parsed<> delay_boot(const OptionUse& use, JobOptions&) {
    BERTH_TRY(specified(use, parse_duration(use.text)));
    return {};
}

Parsed<> gres_flags(const OptionUse& use, JobOptions&) {
    BERTH_TRY(choose(use, use.text, {"disable-binding", "enforce-binding"}));
    return {};
}

Parsed<> switches(const OptionUse& use, JobOptions& options) {
    JobRequest& request = options.submission.request;
    const std::size_t at = use.text.find('@');
    const std::string count = use.text.substr(0, at);
    request.max_switches.reset();
    if (count != "0") request.max_switches = BERTH_TRY(parse_count(use, count));
    if (at != std::string::npos)
        request.switch_wait = BERTH_TRY(specified(use, parse_duration(use.text.substr(at + 1))));
    return {};
}

Parsed<> wait_all_nodes(const OptionUse& use, JobOptions&) {
    BERTH_TRY(choose(use, use.text, {"0", "1"}));
    return {};
}

}  // namespace berth::readers
