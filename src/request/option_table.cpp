#include "request/option_table.h"

#include <array>

#include <fmt/core.h>

#include "request/option_readers.h"

namespace berth {
namespace {

using namespace readers;
using Argument = JobOption::Argument;
using Effect = JobOption::Effect;
using Request = JobRequest;
using Resources = ResourceRequest;

constexpr Argument flag{};
constexpr Argument takes(std::string_view name) { return {Argument::Kind::Required, name}; }
constexpr Argument takes_text(std::string_view name) { return {Argument::Kind::FreeText, name}; }
constexpr Argument may_take(std::string_view name) { return {Argument::Kind::Optional, name}; }

constexpr std::uint8_t all = Sbatch | Salloc | Srun;
constexpr std::uint8_t launchers = Sbatch | Srun;

constexpr auto table = std::to_array<JobOption>({
    // What the job is called, and whose it is.
    {"job-name", 'J', takes_text("NAME"), "SBATCH_JOB_NAME", all, text<&Request::name>,
     "name the job; the default is the script's name"},
    {"partition", 'p', takes("NAMES"), "SBATCH_PARTITION", all, text<&Request::partitions>,
     "run in whichever of these partitions has room first"},
    {"account", 'A', takes("NAME"), "SBATCH_ACCOUNT", all, account, "charge this account"},
    {"qos", 'q', takes("NAME"), "SBATCH_QOS", all, qos, "run under this quality of service"},
    {"reservation", 0, takes("NAME"), "SBATCH_RESERVATION", all, text<&Request::reservation>,
     "run inside this reservation"},
    {"clusters", 'M', takes("NAMES"), "SLURM_CLUSTERS,SBATCH_CLUSTERS", all, clusters,
     "submit only if this cluster is among these"},
    {"cluster", 0, takes("NAMES"), "", all, clusters, ""},
    {"comment", 0, takes_text("TEXT"), "", all, text<&Request::comment>, "keep a note with the job"},
    {"wckey", 0, takes_text("KEY"), "SBATCH_WCKEY", all, text<&Request::wckey>, "keep a workload key with the job"},
    {"mail-type", 0, takes("EVENTS"), "", all, mail_type, "record which events to report; no mail is sent"},
    {"mail-user", 0, takes("ADDRESS"), "", all, text<&Request::mail_user>, "record where to report them"},
    {"uid", 0, takes("USER"), "", all, text<&JobOptions::user>, "submit as this user (root only)"},
    {"gid", 0, takes("GROUP"), "", all, text<&JobOptions::group>, "submit with this group (root only)"},

    // When it runs.
    {"time", 't', takes("TIME"), "SBATCH_TIMELIMIT", all, limit<&Request::time_limit>,
     "stop the job after MINUTES or [DAYS-]HH:MM:SS"},
    {"time-min", 0, takes("TIME"), "", all, limit<&Request::min_time>,
     "accept a limit as short as this to start sooner"},
    {"begin", 'b', takes("DATE"), "", all, moment<&Request::begin>, "start no earlier than this"},
    {"deadline", 0, takes("DATE"), "", all, moment<&Request::deadline>, "give up if the job cannot end by then"},
    {"dependency", 'd', takes("LIST"), "", all, text<&Submission::dependency>,
     "wait for other jobs, as in afterok:12:13"},
    {"kill-on-invalid-dep", 0, takes("yes|no"), "", Sbatch, kill_on_invalid_dependency,
     "cancel the job if a dependency can never be met"},
    {"array", 'a', takes("TASKS"), "SBATCH_ARRAY_INX", Sbatch, text<&Submission::array>,
     "run once for each index, as in 0-99%10"},
    {"hold", 'H', flag, "", all, set<&Submission::hold>, "wait until released with scontrol"},
    {"nice", 0, may_take("N"), "", all, readers::nice, "lower the priority by N, or by 100"},
    {"priority", 0, takes("N"), "", all, priority, "fix the priority (root only)"},
    {"requeue", 0, flag, "SBATCH_REQUEUE", Sbatch, set<&Request::requeue>, "let the job be started again"},
    {"no-requeue", 0, flag, "SBATCH_NO_REQUEUE", Sbatch, set<&Request::requeue, false>, "never start the job again"},
    {"no-kill", 'k', may_take("off"), "SBATCH_NO_KILL", all, no_kill, "carry on if one of the nodes fails"},
    {"signal", 0, takes("[B:]SIG[@SECS]"), "SBATCH_SIGNAL", all, readers::signal,
     "send a signal ahead of the time limit"},

    // Tasks and CPUs.
    {"nodes", 'N', takes("MIN[-MAX]"), "", all, nodes, "use this many nodes"},
    {"ntasks", 'n', takes("N"), "", all, count<&Resources::tasks>, "make room for N tasks"},
    {"tasks", 0, takes("N"), "", all, count<&Resources::tasks>, ""},
    {"cpus-per-task", 'c', takes("N"), "", all, count<&Resources::cpus_per_task>, "give each task N CPUs"},
    {"ntasks-per-node", 0, takes("N"), "", all, count<&Resources::tasks_per_node>, "put N tasks on each node"},
    {"tasks-per-node", 0, takes("N"), "", all, count<&Resources::tasks_per_node>, ""},
    {"ntasks-per-socket", 0, takes("N"), "", all, count<&Resources::tasks_per_socket>,
     "put at most N tasks on a socket"},
    {"ntasks-per-core", 0, takes("N"), "", all, count<&Resources::tasks_per_core>, "put at most N tasks on a core"},
    {"mincpus", 0, takes("N"), "", all, count<&Resources::min_cpus_per_node>, "take at least N CPUs of each node"},
    {"overcommit", 'O', flag, "SBATCH_OVERCOMMIT", all, set<&Resources::overcommit>,
     "let a node's tasks share the CPUs of one"},
    {"exclusive", 0, may_take("MODE"), "SBATCH_EXCLUSIVE", all, exclusive, "share the nodes with no other job"},
    {"oversubscribe", 's', flag, "", all, set<&Resources::exclusive, false>, "undo --exclusive; a CPU is never shared"},
    {"hint", 0, takes("TYPE"), "SLURM_HINT,SBATCH_HINT", all, hint, "compute_bound, memory_bound or [no]multithread"},
    {"distribution", 'm', takes("LAYOUT"), "SBATCH_DISTRIBUTION", all, distribution,
     "lay tasks out by block, cyclic or plane=SIZE"},
    {"spread-job", 0, flag, "SBATCH_SPREAD_JOB", all, set<&Resources::spread>,
     "spread the tasks over as many nodes as possible"},
    {"use-min-nodes", 0, flag, "SBATCH_USE_MIN_NODES", all, set<&Resources::use_min_nodes>,
     "prefer the low end of a range of nodes"},

    // Memory, devices and licences.
    {"mem", 0, takes("SIZE"), "SBATCH_MEM_PER_NODE", all, size<&Resources::memory_per_node>,
     "take this much memory of each node; 0 for all"},
    {"mem-per-cpu", 0, takes("SIZE"), "SBATCH_MEM_PER_CPU", all, size<&Resources::memory_per_cpu>,
     "take this much memory for each CPU"},
    {"mem-per-gpu", 0, takes("SIZE"), "SBATCH_MEM_PER_GPU", all, size<&Resources::memory_per_gpu>,
     "take this much memory for each GPU"},
    {"mem-bind", 0, takes("TYPE"), "SBATCH_MEM_BIND", all, memory_bind, "set SLURM_MEM_BIND for the job's steps"},
    {"gres", 0, takes("NAME[:TYPE][:N]"), "SBATCH_GRES", all, text<&Resources::gres>,
     "take these resources on each node"},
    {"gpus", 'G', takes("[TYPE:]N"), "SBATCH_GPUS", all, text<&Resources::gpus>, "take N GPUs in all"},
    {"gpus-per-node", 0, takes("[TYPE:]N"), "SBATCH_GPUS_PER_NODE", all, text<&Resources::gpus_per_node>,
     "take N GPUs on each node"},
    {"gpus-per-socket", 0, takes("[TYPE:]N"), "SBATCH_GPUS_PER_SOCKET", all, text<&Resources::gpus_per_socket>,
     "take N GPUs for each socket"},
    {"gpus-per-task", 0, takes("[TYPE:]N"), "SBATCH_GPUS_PER_TASK", all, text<&Resources::gpus_per_task>,
     "take N GPUs for each task"},
    {"cpus-per-gpu", 0, takes("N"), "SBATCH_CPUS_PER_GPU", all, count<&Resources::cpus_per_gpu>,
     "take N CPUs for each GPU"},
    {"ntasks-per-gpu", 0, takes("N"), "", all, count<&Resources::tasks_per_gpu>, "make room for N tasks for each GPU"},
    {"gpu-bind", 0, takes("TYPE"), "SBATCH_GPU_BIND", all, gpu_bind, "set SLURM_GPU_BIND for the job's steps"},
    {"licenses", 'L', takes("NAME[:N]"), "", all, text<&Resources::licences>, "hold these software licences"},

    // Which nodes.
    {"constraint", 'C', takes("FEATURES"), "SBATCH_CONSTRAINT", all, text<&Resources::constraint>,
     "use nodes with these features, as in a&(b|c)"},
    {"prefer", 0, takes("FEATURES"), "", all, text<&Resources::prefer>, "try these features before the constraint"},
    {"batch", 0, takes("FEATURES"), "SBATCH_BATCH", Sbatch, text<&Request::batch_constraint>,
     "run the script on a node with these features"},
    {"nodelist", 'w', takes("NODES"), "", all, node_list, "include these nodes, or those in a file"},
    {"nodefile", 'F', takes_text("FILE"), "", all, text<&JobOptions::node_file>,
     "include the nodes that this file lists"},
    {"exclude", 'x', takes("NODES"), "", all, text<&Resources::excluded_nodes>,
     "avoid these nodes, or those in a file"},
    {"contiguous", 0, flag, "", all, set<&Resources::contiguous>, "use nodes that follow one another"},
    {"tmp", 0, takes("SIZE"), "", all, size<&Resources::tmp_disk>, "use nodes with this much temporary disk"},
    {"sockets-per-node", 0, takes("N"), "", all, count<&Resources::sockets_per_node>,
     "use nodes with at least N sockets"},
    {"cores-per-socket", 0, takes("N"), "", all, count<&Resources::cores_per_socket>,
     "use nodes with at least N cores a socket"},
    {"threads-per-core", 0, takes("N"), "SBATCH_THREADS_PER_CORE", all, count<&Resources::threads_per_core>,
     "use N threads of each core"},
    {"extra-node-info", 'B', takes("S[:C[:T]]"), "", all, extra_node_info, "the three options above in one"},

    // Files and environment.
    {"wrap", 0, takes_text("COMMAND"), "", Sbatch, text<&JobOptions::wrap>,
     "run this shell command instead of a script"},
    {"chdir", 'D', takes_text("FOLDER"), "", all, text<&JobFiles::work_dir>, "run in this folder"},
    {"output", 'o', takes_text("PATTERN"), "SBATCH_OUTPUT", launchers, path<&JobFiles::output>,
     "write output here; the default is slurm-%j.out"},
    {"error", 'e', takes_text("PATTERN"), "SBATCH_ERROR", launchers, path<&JobFiles::error>,
     "write errors here instead of with the output"},
    {"input", 'i', takes_text("PATTERN"), "SBATCH_INPUT", launchers, path<&JobFiles::input>,
     "read standard input from here"},
    {"open-mode", 0, takes("MODE"), "SBATCH_OPEN_MODE", launchers, open_mode,
     "append to the output files, or truncate them"},
    {"export", 0, takes_text("VARIABLES"), "SBATCH_EXPORT", launchers, text<&JobOptions::export_list>,
     "pass on ALL, NONE or a list of NAME[=VALUE]"},
    {"export-file", 0, takes_text("FILE"), "", Sbatch, text<&JobOptions::export_file>,
     "pass on the zero-separated variables in a file"},
    {"get-user-env", 0, may_take("MODE"), "SBATCH_GET_USER_ENV", Sbatch | Salloc, get_user_env,
     "start from the user's login environment"},
    {"propagate", 0, may_take("LIMITS"), "", launchers, propagate, "pass on only these resource limits"},

    // The command itself.
    {"wait", 'W', flag, "SBATCH_WAIT", Sbatch, set<&JobOptions::wait>, "return when the job ends, with its exit code"},
    {"test-only", 0, flag, "", launchers, set<&JobOptions::test_only>,
     "say when the job would start, and submit nothing"},
    {"parsable", 0, flag, "", Sbatch, set<&JobOptions::parsable>, "print the job's id alone"},
    {"quiet", 'Q', flag, "", all, set<&JobOptions::quiet>, "print nothing but errors"},
    {"verbose", 'v', flag, "SBATCH_DEBUG", all, set<&JobOptions::verbose>, "list the options in force"},
    {"ignore-pbs", 0, flag, "SBATCH_IGNORE_PBS", Sbatch, set<&JobOptions::ignore_pbs>,
     "skip the script's #PBS and #BSUB lines"},
    {"help", 'h', flag, "", all, set<&JobOptions::help>, "print this help"},
    {"usage", 0, flag, "", all, set<&JobOptions::usage>, "print a short reminder"},
    {"version", 'V', flag, "", all, set<&JobOptions::version>, "print the version"},

    // These cannot change the result.
    {"acctg-freq", 0, takes("TYPE=SECS"), "SBATCH_ACCTG_FREQ", all, accounting_frequency, "nothing is sampled",
     Effect::None},
    {"delay-boot", 0, takes("TIME"), "SBATCH_DELAY_BOOT", all, delay_boot, "nodes are never rebooted", Effect::None},
    {"gres-flags", 0, takes("FLAG"), "SBATCH_GRES_FLAGS", all, gres_flags, "no device is bound to cores", Effect::None},
    {"switches", 0, takes("N[@TIME]"), "SBATCH_REQ_SWITCH", all, switches, "all nodes count as on one switch",
     Effect::None},
    {"wait-all-nodes", 0, takes("0|1"), "SBATCH_WAIT_ALL_NODES", Sbatch | Salloc, wait_all_nodes,
     "a job is given only nodes that are ready", Effect::None},

    // These would, and Berth cannot do them.
    {"bb", 0, takes_text("SPEC"), "SBATCH_BURST_BUFFER", all, readers::refuse, "there are no burst buffers",
     Effect::Refused},
    {"bbf", 0, takes_text("FILE"), "", all, readers::refuse, "there are no burst buffers", Effect::Refused},
    {"cluster-constraint", 0, takes("FEATURES"), "", all, readers::refuse, "there is no federation of clusters",
     Effect::Refused},
    {"container", 0, takes_text("BUNDLE"), "SBATCH_CONTAINER", all, readers::refuse,
     "start the container from the script instead", Effect::Refused},
    {"core-spec", 'S', takes("N"), "SBATCH_CORE_SPEC", all, readers::refuse, "no cores are kept back for the system",
     Effect::Refused},
    {"thread-spec", 0, takes("N"), "SBATCH_THREAD_SPEC", all, readers::refuse,
     "no threads are kept back for the system", Effect::Refused},
    {"cpu-freq", 0, takes("RANGE"), "", all, readers::refuse, "clock frequencies are left as they are",
     Effect::Refused},
    {"gpu-freq", 0, takes("RANGE"), "SBATCH_GPU_FREQ", all, readers::refuse, "clock frequencies are left as they are",
     Effect::Refused},
    {"power", 0, takes("FLAGS"), "SBATCH_POWER", all, readers::refuse, "power is not managed", Effect::Refused},
    {"mcs-label", 0, takes("LABEL"), "", all, readers::refuse, "there are no security labels; see --exclusive",
     Effect::Refused},
    {"network", 0, takes("TYPE"), "SBATCH_NETWORK", all, readers::refuse, "there are no network plugins",
     Effect::Refused},
    {"profile", 0, takes("TYPES"), "SBATCH_PROFILE", all, profile, "jobs are not profiled", Effect::Refused},
    {"reboot", 0, flag, "", all, readers::refuse, "nodes are never rebooted", Effect::Refused},
});

std::string spelling(const JobOption& option) {
    const std::string letter = option.letter != 0 ? fmt::format("-{},", option.letter) : "";
    std::string text = fmt::format("{:3} --{}", letter, option.name);
    if (option.argument.kind == Argument::Kind::Optional) return fmt::format("{}[={}]", text, option.argument.name);
    if (option.argument.kind != Argument::Kind::None) return fmt::format("{}={}", text, option.argument.name);
    return text;
}

}  // namespace

std::span<const JobOption> job_option_table() { return table; }

std::string describe_job_options(JobCommand command) {
    constexpr std::array headings{"Options:", "Accepted without effect:", "Refused:"};
    std::string text;
    for (const Effect effect : {Effect::Honoured, Effect::None, Effect::Refused}) {
        text += fmt::format("\n{}\n", headings.at(std::to_underlying(effect)));
        for (const JobOption& option : table) {
            if (option.effect != effect || option.help.empty() || (option.commands & command) == 0) continue;
            text += fmt::format("  {:34}{}\n", spelling(option), option.help);
        }
    }
    return text;
}

}  // namespace berth
