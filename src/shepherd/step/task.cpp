#include "shepherd/step/task.h"

#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include <fmt/format.h>

#include "api/convert.h"
#include "base/process.h"
#include "base/text.h"
#include "shepherd/as_user.h"
#include "shepherd/children.h"
#include "shepherd/environment.h"
#include "shepherd/notices.h"
#include "shepherd/step/binding.h"
#include "shepherd/task_hooks.h"

namespace berth {
namespace {

void name_task(Variables& variables, TaskName name, pid_t pid) {
    variables.set("SLURM_PROCID", name.rank);
    variables.set("SLURM_LOCALID", name.local);
    variables.set("SLURM_TASK_PID", pid);
}

Result<> set_affinity(const IndexSet& cpus) {
    std::vector<cpu_set_t> mask(cpus.back() / CPU_SETSIZE + 1);
    const std::size_t bytes = mask.size() * sizeof(cpu_set_t);
    for (const std::uint32_t cpu : cpus.to_vector()) CPU_SET_S(cpu, bytes, mask.data());
    if (::sched_setaffinity(0, bytes, mask.data()) != 0) return fail_errno("cannot bind to CPUs " + cpus.to_string());
    return {};
}

/// A job that uses fewer threads of a core than it has was given the idle ones too.
std::uint32_t width_of_task(const StepPart& part, const proto::Fittings& fittings) {
    const std::uint32_t asked = part.step.cpus_per_task;
    const std::uint32_t used = part.assignment.job.request().resources.threads_per_core.value_or(0);
    if (used == 0 || used >= fittings.threads_per_core()) return asked;
    const std::uint64_t whole_cores = std::uint64_t{(asked + used - 1) / used} * fittings.threads_per_core();
    return whole_cores * part.share().ranks.size() <= part.share().cpus.size() ? whole_cores : asked;
}

Result<> bind_cpus(const StepPart& part, TaskName name) {
    const proto::Binding& binding = part.start.cpus();
    const std::string& node = part.share().node;
    const proto::Fittings* const fittings = part.assignment.fittings_of(node);
    IndexSet cpus;
    if (fittings != nullptr) {
        cpus = BERTH_TRY(cpus_for_task(binding, part.share(), width_of_task(part, *fittings), name.local, *fittings,
                                       part.assignment.rules.bind_tasks));
    }
    if (!cpus.empty()) BERTH_TRY(set_affinity(cpus));
    if (!binding.is_verbose()) return {};
    const std::string_view unbound = fittings == nullptr ? "not bound, since the node is emulated" : "not bound";
    return write_all(STDERR_FILENO, fmt::format("cpu-bind={} - {}, task {:2} {:2} [{}]: {}\n",
                                                cpus.empty() ? "NONE" : "MASK", node, name.rank, name.local, ::getpid(),
                                                cpus.empty() ? unbound : fmt::format("mask {} set", mask_of(cpus))));
}

Result<> bind_gpus(StepPart& part, TaskName name) {
    const IndexSet all = gpus_in(part.share().gres);
    if (all.empty()) return {};
    const IndexSet gpus = BERTH_TRY(gpus_for_task(part.start.gpus(), all, name.local));
    show_gpus(part.variables, part.assignment, part.share().node, gpus);
    if (!part.start.gpus().is_verbose()) return {};
    return write_all(STDERR_FILENO,
                     fmt::format("gpu-bind: usable_gres={}; global_list={}; local_list={}\n", mask_of(gpus),
                                 gpus.to_list(), part.variables.get("CUDA_VISIBLE_DEVICES")));
}

Result<std::vector<std::string>> command_of(const proto::StartTasks& start, std::uint32_t rank) {
    for (const proto::Program& program : start.programs()) {
        if (program.has_ranks() && !BERTH_TRY(IndexSet::parse(program.ranks())).contains(rank)) continue;
        if (!program.words().empty()) return std::vector<std::string>{program.words().begin(), program.words().end()};
    }
    return fail(fmt::format("no program is given for task {}", rank));
}

bool is_program(const std::string& path) {
    struct stat file{};
    return ::stat(path.c_str(), &file) == 0 && S_ISREG(file.st_mode) && ::access(path.c_str(), X_OK) == 0;
}

/// Unlike a shell, srun also looks in the tasks' folder, after PATH.
std::string locate(const std::string& name, const Variables& variables) {
    if (name.starts_with('/')) return name;
    std::string here = fmt::format("{}/{}", variables.get("PWD"), name);
    if (name.contains('/')) return here;
    for (const std::string_view folder : split(variables.get("PATH"), ':')) {
        std::string path = fmt::format("{}/{}", folder.empty() ? "." : folder, name);
        if (is_program(path)) return path;
    }
    return is_program(here) ? here : name;
}

/// Returns only if it cannot.
Result<ChildExit> run_task(StepPart& part, TaskName name) {
    BERTH_TRY(bind_cpus(part, name));
    BERTH_TRY(bind_gpus(part, name));
    BERTH_TRY(run_task_prolog(part.assignment.rules.task_prolog, part.variables));
    BERTH_TRY(run_task_prolog(part.start.task_prolog(), part.variables));

    std::vector<std::string> command = BERTH_TRY(command_of(part.start, name.rank));
    const std::string program = command.front() = locate(command.front(), part.variables);
    std::vector<std::string> environment = part.variables.entries();
    const std::vector<char*> words = pointers_to(command);
    const std::vector<char*> entries = pointers_to(environment);
    std::vector<ProcessLimit> limits;
    for (const proto::ProcessLimit& limit : part.start.limits()) limits.push_back(decoded<ProcessLimit>(limit));
    take_limits(limits);
    ::execve(program.c_str(), words.data(), entries.data());
    const int error = errno;
    return ChildExit{error, fmt::format("execve(): {}: {}", program, std::strerror(error))};
}

}  // namespace

void become_task(StepPart& part, TaskName name, const Streams::Ends& ends, bool has_terminal,
                 std::span<const std::string> further) {
    ::setsid();
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int stream = 0; stream < std::ssize(ends); ++stream) ::dup2(ends[stream].get(), stream);
    if (has_terminal) ::ioctl(STDIN_FILENO, TIOCSCTTY, 0);
    // A TaskProlog that takes its time must not hold other tasks' pipes open.
    ::closefrom(STDERR_FILENO + 1);
    unblock_all_signals();
    name_task(part.variables, name, ::getpid());
    for (const std::string& entry : further) part.variables.put(entry);

    const Result<ChildExit> tried = run_task(part, name);
    const ChildExit exit = tried ? *tried : ChildExit{1, tried.error().message};
    std::ignore = write_all(STDERR_FILENO, error_line(part.share().node, exit.cause));
    ::_exit(exit.status);
}

void become_epilog(StepPart& part, TaskName name, pid_t task) {
    ::closefrom(STDERR_FILENO + 1);
    name_task(part.variables, name, task);
    run_task_epilog(part.start.task_epilog(), part.variables);
    run_task_epilog(part.assignment.rules.task_epilog, part.variables);
    ::_exit(0);
}

}  // namespace berth
