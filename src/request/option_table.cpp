#include "request/option_table.h"

#include <array>

#include <fmt/core.h>

#include "request/option_readers.h"

namespace berth {
namespace {

using namespace readers;
using Argument = JobOption::Argument;
using Effect = JobOption::Effect;
using Launch = LaunchOptions;
using Request = JobRequest;
using Resources = ResourceRequest;

constexpr Argument flag{};
constexpr Argument takes(std::string_view name) { return {Argument::Kind::Required, name}; }
constexpr Argument takes_text(std::string_view name) { return {Argument::Kind::FreeText, name}; }
constexpr Argument may_take(std::string_view name) { return {Argument::Kind::Optional, name}; }

constexpr std::uint8_t all = Sbatch | Salloc | Srun;
constexpr std::uint8_t launchers = Sbatch | Srun;

constexpr std::string_view use_sbcast = "copy the program with sbcast first";

constexpr auto table = std::to_array<JobOption>({
    // What the job is called, and whose it is.
    {"job-name", 'J', takes_text("NAME"), "SBATCH_JOB_NAME,SLURM_JOB_NAME", all, text<&Request::name>,
     "name the job; the default is the script's or program's name"},
    {"partition", 'p', takes("NAMES"), "*_PARTITION", all, text<&Request::partitions>,
     "run in whichever of these partitions has room first"},
    {"account", 'A', takes("NAME"), "*_ACCOUNT", all, account, "charge this account"},
    {"qos", 'q', takes("NAME"), "*_QOS", all, qos, "run under this quality of service"},
    {"reservation", 0, takes("NAME"), "*_RESERVATION", all, text<&Request::reservation>, "run inside this reservation"},
    {"clusters", 'M', takes("NAMES"), "+SLURM_CLUSTERS,SBATCH_CLUSTERS,SALLOC_CLUSTERS", all, clusters,
     "submit only if this cluster is among these"},
    {"cluster", 0, takes("NAMES"), "", all, clusters, ""},
    {"comment", 0, takes_text("TEXT"), "", all, text<&Request::comment>, "keep a note with the job"},
    {"wckey", 0, takes_text("KEY"), "*_WCKEY", all, text<&Request::wckey>, "keep a workload key with the job"},
    {"mail-type", 0, takes("EVENTS"), "", all, mail_type, "send mail on these events, as in END,FAIL"},
    {"mail-user", 0, takes("ADDRESS"), "", all, text<&Request::mail_user>,
     "send it here; the default is the job's owner"},
    {"uid", 0, takes("USER"), "", all, text<&JobOptions::user>, "submit as this user (root only)"},
    {"gid", 0, takes("GROUP"), "", all, text<&JobOptions::group>, "submit with this group (root only)"},

    // When it runs.
    {"time", 't', takes("TIME"), "*_TIMELIMIT", all, limit<&Request::time_limit>,
     "stop the job after MINUTES or [DAYS-]HH:MM:SS"},
    {"time-min", 0, takes("TIME"), "", all, limit<&Request::min_time>,
     "accept a limit as short as this to start sooner"},
    {"begin", 'b', takes("DATE"), "", all, moment<&Request::begin>, "start no earlier than this"},
    {"deadline", 0, takes("DATE"), "", all, moment<&Request::deadline>, "give up if the job cannot end by then"},
    {"dependency", 'd', takes("LIST"), "SLURM_DEPENDENCY", all, text<&Submission::dependency>,
     "wait for other jobs, as in afterok:12:13"},
    {"kill-on-invalid-dep", 0, takes("yes|no"), "", Sbatch, kill_on_invalid_dependency,
     "cancel the job if a dependency can never be met"},
    {"array", 'a', takes("TASKS"), "SBATCH_ARRAY_INX", Sbatch, text<&Submission::array>,
     "run once for each index, as in 0-99%10"},
    {"switches", 0, takes("N[@TIME]"), "*_REQ_SWITCH", all, switches, "wait this long for nodes on N switches at most"},
    {"hold", 'H', flag, "", all, set<&Submission::hold>, "wait until released with scontrol"},
    {"nice", 0, may_take("N"), "", all, readers::nice, "lower the priority by N, or by 100"},
    {"priority", 0, takes("N"), "", all, priority, "fix the priority (root only)"},
    {"requeue", 0, flag, "SBATCH_REQUEUE", Sbatch, set<&Request::requeue>, "let the job be started again"},
    {"no-requeue", 0, flag, "SBATCH_NO_REQUEUE", Sbatch, set<&Request::requeue, false>, "never start the job again"},
    {"no-kill", 'k', may_take("off"), "*_NO_KILL", all, no_kill, "carry on if one of the nodes fails"},
    {"signal", 0, takes("[B:]SIG[@SECS]"), "*_SIGNAL", all, readers::signal, "send a signal ahead of the time limit"},

    // Tasks and CPUs.
    {"nodes", 'N', takes("MIN[-MAX]"), "SLURM_JOB_NUM_NODES,SLURM_NNODES", all, nodes, "use this many nodes"},
    {"ntasks", 'n', takes("N"), "SLURM_NPROCS,SLURM_NTASKS", all, count<&Resources::tasks>, "make room for N tasks"},
    {"tasks", 0, takes("N"), "", all, count<&Resources::tasks>, ""},
    {"cpus-per-task", 'c', takes("N"), "SLURM_CPUS_PER_TASK,SRUN_CPUS_PER_TASK", all, count<&Resources::cpus_per_task>,
     "give each task N CPUs"},
    {"ntasks-per-node", 0, takes("N"), "SLURM_NTASKS_PER_NODE", all, count<&Resources::tasks_per_node>,
     "put N tasks on each node"},
    {"tasks-per-node", 0, takes("N"), "", all, count<&Resources::tasks_per_node>, ""},
    {"ntasks-per-socket", 0, takes("N"), "SLURM_NTASKS_PER_SOCKET", all, count<&Resources::tasks_per_socket>,
     "put at most N tasks on a socket"},
    {"ntasks-per-core", 0, takes("N"), "SLURM_NTASKS_PER_CORE", all, count<&Resources::tasks_per_core>,
     "put at most N tasks on a core"},
    {"mincpus", 0, takes("N"), "", all, count<&Resources::min_cpus_per_node>, "take at least N CPUs of each node"},
    {"overcommit", 'O', flag, "*_OVERCOMMIT", all, set<&Resources::overcommit>,
     "let a node's tasks share the CPUs of one"},
    {"exclusive", 0, may_take("MODE"), "*_EXCLUSIVE", all, exclusive, "share the nodes with no other job"},
    {"oversubscribe", 's', flag, "", all, set<&Resources::exclusive, false>, "undo --exclusive; a CPU is never shared"},
    {"hint", 0, takes("TYPE"), "+SLURM_HINT,SBATCH_HINT,SALLOC_HINT", all, hint,
     "compute_bound, memory_bound or [no]multithread"},
    {"distribution", 'm', takes("LAYOUT"), "SBATCH_DISTRIBUTION,SLURM_DISTRIBUTION", all, distribution,
     "lay tasks out by block, cyclic, plane=SIZE or arbitrary"},
    {"spread-job", 0, flag, "*_SPREAD_JOB", all, set<&Resources::spread>,
     "spread the tasks over as many nodes as possible"},
    {"use-min-nodes", 0, flag, "*_USE_MIN_NODES", all, set<&Resources::use_min_nodes>,
     "prefer the low end of a range of nodes"},

    // Memory, devices and licences.
    {"mem", 0, takes("SIZE"), "*_MEM_PER_NODE", all, size<&Resources::memory_per_node>,
     "take this much memory of each node; 0 for all"},
    {"mem-per-cpu", 0, takes("SIZE"), "*_MEM_PER_CPU", all, size<&Resources::memory_per_cpu>,
     "take this much memory for each CPU"},
    {"mem-per-gpu", 0, takes("SIZE"), "*_MEM_PER_GPU", all, size<&Resources::memory_per_gpu>,
     "take this much memory for each GPU"},
    {"gres", 0, takes("NAME[:TYPE][:N]"), "*_GRES,SLURM_STEP_GRES", all, text<&Resources::gres>,
     "take these resources on each node"},
    {"gpus", 'G', takes("[TYPE:]N"), "*_GPUS", all, text<&Resources::gpus>, "take N GPUs in all"},
    {"gpus-per-node", 0, takes("[TYPE:]N"), "*_GPUS_PER_NODE", all, text<&Resources::gpus_per_node>,
     "take N GPUs on each node"},
    {"gpus-per-socket", 0, takes("[TYPE:]N"), "*_GPUS_PER_SOCKET", all, text<&Resources::gpus_per_socket>,
     "take N GPUs for each socket"},
    {"gpus-per-task", 0, takes("[TYPE:]N"), "*_GPUS_PER_TASK", all, text<&Resources::gpus_per_task>,
     "take N GPUs for each task"},
    {"cpus-per-gpu", 0, takes("N"), "*_CPUS_PER_GPU", all, count<&Resources::cpus_per_gpu>, "take N CPUs for each GPU"},
    {"ntasks-per-gpu", 0, takes("N"), "SLURM_NTASKS_PER_GPU", all, count<&Resources::tasks_per_gpu>,
     "make room for N tasks for each GPU"},
    {"gpu-bind", 0, takes("TYPE"), "*_GPU_BIND", all, gpu_bind,
     "per_task:N, single:N, map_gpu:LIST, mask_gpu:LIST or none"},
    {"licenses", 'L', takes("NAME[:N]"), "", all, text<&Resources::licences>, "hold these software licences"},

    // Which nodes.
    {"constraint", 'C', takes("FEATURES"), "*_CONSTRAINT", all, text<&Resources::constraint>,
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
    {"threads-per-core", 0, takes("N"), "*_THREADS_PER_CORE", all, count<&Resources::threads_per_core>,
     "use N threads of each core"},
    {"extra-node-info", 'B', takes("S[:C[:T]]"), "", all, extra_node_info, "the three options above in one"},

    // Files and environment.
    {"wrap", 0, takes_text("COMMAND"), "", Sbatch, text<&JobOptions::wrap>,
     "run this shell command instead of a script"},
    {"chdir", 'D', takes_text("FOLDER"), "SLURM_REMOTE_CWD,SLURM_WORKING_DIR", all, text<&JobFiles::work_dir>,
     "run in this folder"},
    {"output", 'o', takes_text("PATTERN"), "SBATCH_OUTPUT", Sbatch, path<&JobFiles::output>,
     "write output here; the default is slurm-%j.out"},
    {"error", 'e', takes_text("PATTERN"), "SBATCH_ERROR", Sbatch, path<&JobFiles::error>,
     "write errors here instead of with the output"},
    {"input", 'i', takes_text("PATTERN"), "SBATCH_INPUT", Sbatch, path<&JobFiles::input>,
     "read standard input from here"},
    {"open-mode", 0, takes("MODE"), "*_OPEN_MODE", launchers, open_mode,
     "append to the output files, or truncate them"},
    {"export", 0, takes_text("VARIABLES"), "SBATCH_EXPORT,SLURM_EXPORT_ENV,SRUN_EXPORT_ENV", launchers,
     text<&JobOptions::export_list>, "pass on ALL, NONE or a list of NAME[=VALUE]"},
    {"export-file", 0, takes_text("FILE"), "", Sbatch, text<&JobOptions::export_file>,
     "pass on the zero-separated variables in a file"},
    {"get-user-env", 0, may_take("MODE"), "SBATCH_GET_USER_ENV", Sbatch, get_user_env,
     "start from the user's login environment"},
    {"propagate", 0, may_take("LIMITS"), "", launchers, propagate, "pass on only these resource limits"},

    // srun's step.
    {"jobid", 0, takes("ID"), "SLURM_JOBID,SLURM_JOB_ID", Srun, job_id, "run as a step of this job"},
    {"exact", 0, flag, "SLURM_EXACT", Srun, set<&StepRequest::exact>, "hold only the CPUs that the tasks need"},
    {"whole", 0, flag, "SLURM_WHOLE", Srun, set<&StepRequest::exact, false>, "undo --exact"},
    {"overlap", 0, flag, "SLURM_OVERLAP", Srun, set<&StepRequest::overlap>, "share the job with its other steps"},
    {"relative", 'r', takes("N"), "", Srun, number<&StepRequest::relative>, "pass over the job's first N nodes"},
    {"multi-prog", 0, flag, "", Srun, set<&Launch::is_multi_prog>, "PROGRAM is a file that gives each rank's"},
    {"mpi", 0, takes("TYPE"), "SLURM_MPI_TYPE", Srun, mpi, "start MPI through pmix, or none; list names them"},
    {"cpu-bind", 0, takes("TYPE"), "SLURM_CPU_BIND", Srun, cpu_bind,
     "threads, cores, sockets, map_cpu:LIST, mask_cpu:LIST or none"},
    {"cpu_bind", 0, takes("TYPE"), "", Srun, cpu_bind, ""},
    {"kill-on-bad-exit", 'K', may_take("0|1"), "SLURM_KILL_BAD_EXIT", Srun, kill_on_bad_exit,
     "stop all tasks when one fails"},
    {"wait", 'W', takes("SECS"), "SLURM_WAIT", Srun, number<&Launch::wait_time>,
     "kill the other tasks this long after the first ends"},
    {"preserve-env", 'E', flag, "", Srun, set<&Launch::keeps_job_counts>,
     "leave SLURM_NTASKS and SLURM_NNODES as they are"},
    {"prolog", 0, takes_text("PROGRAM"), "SLURM_PROLOG", Srun, program<&Launch::prolog>,
     "run this here before the step"},
    {"epilog", 0, takes_text("PROGRAM"), "SLURM_EPILOG", Srun, program<&Launch::epilog>,
     "run this here after the step"},
    {"task-prolog", 0, takes_text("PROGRAM"), "SLURM_TASK_PROLOG", Srun, program<&Launch::task_prolog>,
     "run this on the node before each task"},
    {"task-epilog", 0, takes_text("PROGRAM"), "SLURM_TASK_EPILOG", Srun, program<&Launch::task_epilog>,
     "run this on the node after each task"},

    // srun's streams and terminal.
    {"output", 'o', takes_text("WHERE"), "SLURM_STDOUTMODE", Srun, text<&Launch::output>,
     "write output to a file, or take it from a rank, all or none"},
    {"error", 'e', takes_text("WHERE"), "SLURM_STDERRMODE", Srun, text<&Launch::error>,
     "the same for errors, which otherwise follow --output"},
    {"input", 'i', takes_text("WHERE"), "SLURM_STDINMODE", Srun, text<&Launch::input>,
     "read input from a file, or give it to a rank, all or none"},
    {"label", 'l', flag, "SLURM_LABELIO", Srun, set<&Launch::label>, "start each line with its task's rank"},
    {"unbuffered", 'u', flag, "SLURM_UNBUFFEREDIO", Srun, set<&Launch::unbuffered>,
     "pass output on without waiting for a whole line"},
    {"pty", 0, flag, "", Srun, set<&Launch::pty>, "give task 0 a terminal"},
    {"disable-status", 'X', flag, "SLURM_DISABLE_STATUS", Srun, set<&Launch::on_interrupt, OnInterrupt::Forward>,
     "pass Ctrl-C on to the tasks"},
    {"quit-on-interrupt", 0, flag, "", Srun, set<&Launch::on_interrupt, OnInterrupt::Quit>,
     "end the step at the first Ctrl-C"},

    // salloc's command.
    {"no-shell", 0, flag, "", Salloc, set<&Launch::is_detached>, "run no command, and keep the job until scancel"},
    {"kill-command", 'K', may_take("SIG"), "SALLOC_KILL_CMD", Salloc, kill_command,
     "signal the command if the job ends first"},
    {"bell", 0, flag, "SALLOC_BELL", Salloc, set<&Launch::bell>, "ring when the job starts"},
    {"no-bell", 0, flag, "SALLOC_NO_BELL", Salloc, set<&Launch::bell, false>, "do not ring, even after a long wait"},

    // The command itself.
    {"immediate", 'I', may_take("SECS"), "*_IMMEDIATE", Salloc | Srun, immediate,
     "give up unless there is room now, or this soon"},
    {"wait", 'W', flag, "SBATCH_WAIT", Sbatch, set<&JobOptions::wait>, "return when the job ends, with its exit code"},
    {"test-only", 0, flag, "", launchers, set<&JobOptions::test_only>,
     "say when the job would start, and submit nothing"},
    {"parsable", 0, flag, "", Sbatch, set<&JobOptions::parsable>, "print the job's id alone"},
    {"quiet", 'Q', flag, "", all, set<&JobOptions::quiet>, "print nothing but errors"},
    {"verbose", 'v', flag, "*_DEBUG", all, set<&JobOptions::verbose>, "list the options in force"},
    {"ignore-pbs", 0, flag, "SBATCH_IGNORE_PBS", Sbatch, ignore_pbs, "skip the script's #PBS and #BSUB lines"},
    {"help", 'h', flag, "", all, set<&JobOptions::help>, "print this help"},
    {"usage", 0, flag, "", all, set<&JobOptions::usage>, "print a short reminder"},
    {"version", 'V', flag, "", all, set<&JobOptions::version>, "print the version"},

    // These cannot change the result.
    {"acctg-freq", 0, takes("TYPE=SECS"), "*_ACCTG_FREQ", all, accounting_frequency,
     "the site sets how often memory is sampled", Effect::None},
    {"delay-boot", 0, takes("TIME"), "*_DELAY_BOOT", all, delay_boot, "nodes are never rebooted", Effect::None},
    {"gres-flags", 0, takes("FLAG"), "*_GRES_FLAGS", all, gres_flags, "no device is bound to cores", Effect::None},
    {"mem-bind", 0, takes("TYPE"), "*_MEM_BIND", all, memory_bind, "the kernel already prefers local memory",
     Effect::None},
    {"wait-all-nodes", 0, takes("0|1"), "*_WAIT_ALL_NODES", Sbatch | Salloc, wait_all_nodes,
     "a job is given only nodes that are ready", Effect::None},
    {"msg-timeout", 0, takes("SECS"), "", Srun, any_number, "a node is tried for as long as the step runs",
     Effect::None},
    {"threads", 'T', takes("N"), "SLURM_THREADS", Srun, any_number, "one thread serves all nodes", Effect::None},

    // These would, and Berth cannot do them.
    {"bb", 0, takes_text("SPEC"), "*_BURST_BUFFER", all, readers::refuse, "there are no burst buffers",
     Effect::Refused},
    {"bbf", 0, takes_text("FILE"), "", all, readers::refuse, "there are no burst buffers", Effect::Refused},
    {"cluster-constraint", 0, takes("FEATURES"), "", all, readers::refuse, "there is no federation of clusters",
     Effect::Refused},
    {"container", 0, takes_text("BUNDLE"), "SBATCH_CONTAINER,SALLOC_CONTAINER,SRUN_CONTAINER", all, readers::refuse,
     "start the container from the script instead", Effect::Refused},
    {"core-spec", 'S', takes("N"), "*_CORE_SPEC", all, readers::refuse, "no cores are kept back for the system",
     Effect::Refused},
    {"thread-spec", 0, takes("N"), "*_THREAD_SPEC", all, readers::refuse, "no threads are kept back for the system",
     Effect::Refused},
    {"cpu-freq", 0, takes("RANGE"), "", all, readers::refuse, "clock frequencies are left as they are",
     Effect::Refused},
    {"gpu-freq", 0, takes("RANGE"), "*_GPU_FREQ", all, readers::refuse, "clock frequencies are left as they are",
     Effect::Refused},
    {"power", 0, takes("FLAGS"), "*_POWER", all, readers::refuse, "power is not managed", Effect::Refused},
    {"mcs-label", 0, takes("LABEL"), "", all, readers::refuse, "there are no security labels; see --exclusive",
     Effect::Refused},
    {"network", 0, takes("TYPE"), "*_NETWORK", all, readers::refuse, "there are no network plugins", Effect::Refused},
    {"profile", 0, takes("TYPES"), "*_PROFILE", all, profile, "jobs are not profiled", Effect::Refused},
    {"reboot", 0, flag, "", all, readers::refuse, "nodes are never rebooted", Effect::Refused},
    {"get-user-env", 0, may_take("MODE"), "", Salloc, readers::refuse, "run a login shell as the command",
     Effect::Refused},
    {"x11", 0, may_take("NODES"), "", Salloc | Srun, readers::refuse, "use ssh -X to one of the job's nodes",
     Effect::Refused},
    {"accel-bind", 0, takes("FLAGS"), "", Srun, readers::refuse, "use --gpu-bind", Effect::Refused},
    {"bcast", 0, may_take("PATH"), "SLURM_BCAST", Srun, readers::refuse, use_sbcast, Effect::Refused},
    {"bcast-exclude", 0, takes("PATHS"), "", Srun, readers::refuse, use_sbcast, Effect::Refused},
    {"compress", 0, may_take("TYPE"), "", Srun, readers::refuse, use_sbcast, Effect::Refused},
    {"send-libs", 0, may_take("yes|no"), "", Srun, readers::refuse, use_sbcast, Effect::Refused},
    {"het-group", 0, takes("GROUPS"), "", Srun, readers::refuse, "no job is heterogeneous; see --multi-prog",
     Effect::Refused},
    {"no-allocate", 'Z', flag, "", Srun, readers::refuse, "every task belongs to a job", Effect::Refused},
    {"resv-ports", 0, may_take("N"), "SLURM_RESV_PORTS", Srun, readers::refuse, "no ports are reserved; use --mpi=pmix",
     Effect::Refused},
    {"slurmd-debug", 0, takes("LEVEL"), "", Srun, readers::refuse, "a node's errors are always shown", Effect::Refused},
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
