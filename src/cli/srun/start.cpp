#include "cli/srun/start.h"

#include <arpa/inet.h>
#include <net/if.h>
#include <sys/ioctl.h>

#include <array>

#include <fmt/core.h>

#include "base/path.h"
#include "request/settle.h"

namespace berth::cli::srun {
namespace {

void describe_binding(const TaskBinding& binding, proto::Binding& message) {
    message.set_kind(static_cast<proto::Binding::Kind>(binding.kind));
    for (const IndexSet& set : binding.sets) message.add_sets(set.to_string());
    message.set_count(binding.count);
    message.set_is_verbose(binding.is_verbose);
}

/// The first IPv4 address that is not loopback's. Scripts give it to their tasks as a place to meet.
std::string own_address() {
    std::array<ifreq, 32> interfaces{};
    ifconf list{.ifc_len = sizeof interfaces, .ifc_ifcu = {.ifcu_req = interfaces.data()}};
    const Fd socket{::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
    if (::ioctl(socket.get(), SIOCGIFCONF, &list) != 0) list.ifc_len = 0;
    for (const ifreq& each : std::span{interfaces}.first(list.ifc_len / sizeof(ifreq))) {
        const in_addr address = reinterpret_cast<const sockaddr_in&>(each.ifr_addr).sin_addr;
        if (ntohl(address.s_addr) >> IN_CLASSA_NSHIFT != IN_LOOPBACKNET) return ::inet_ntoa(address);
    }
    return "127.0.0.1";
}

/// A bare name is left for the node to find on PATH.
std::string program_path(const std::string& name, const JobFiles& files) {
    return name.contains('/') ? absolute_path(name, files.submit_dir) : name;
}

}  // namespace

Result<proto::StartTasks> describe_tasks(const JobOptions& options, const Standing& standing, const Streams& streams) {
    const LaunchOptions& launch = options.launch;
    const Payload& payload = options.submission.payload;
    const JobFiles& files = options.submission.files;
    if (launch.programs) BERTH_TRY(launch.programs->check(standing.step->tasks));
    const std::optional<Mpi> mpi = launch.mpi ? launch.mpi : parse_mpi(standing.defaults.mpi);
    if (!mpi) {
        return fail(fmt::format("Invalid MPI type '{}', --mpi=list for acceptable types", standing.defaults.mpi),
                    "that is the site's MpiDefault; choose another with --mpi");
    }

    proto::StartTasks start;
    start.set_environment(fmt::format("{0}SLURM_LAUNCH_NODE_IPADDR={1}{2}SLURM_SRUN_COMM_HOST={1}{2}",
                                      payload.environment, own_address(), '\0'));
    start.set_folder(files.work_dir);
    start.set_umask(payload.umask);
    for (const ProcessLimit& limit : payload.limits) encode(limit, *start.add_limits());
    *start.mutable_input() = streams.input.route;
    *start.mutable_output() = streams.output.route;
    *start.mutable_error() = streams.error.route;
    start.set_append(streams.appends);
    start.set_label(launch.label);
    start.set_unbuffered(launch.unbuffered || launch.pty);
    if (launch.pty) *start.mutable_terminal() = window_size().value_or(proto::Window{});
    describe_binding(launch.cpus, *start.mutable_cpus());
    describe_binding(launch.gpus, *start.mutable_gpus());
    start.set_serves_pmix(mpi == Mpi::Pmix);
    if (!launch.task_prolog.empty()) start.set_task_prolog(program_path(launch.task_prolog, files));
    if (!launch.task_epilog.empty()) start.set_task_epilog(program_path(launch.task_epilog, files));
    start.set_keeps_job_counts(launch.keeps_job_counts);
    return start;
}

void set_programs(proto::StartTasks& start, const LaunchOptions& options, const IndexSet& ranks) {
    start.clear_programs();
    const auto add = [&](const std::vector<std::string>& words) -> proto::Program& {
        proto::Program& program = *start.add_programs();
        program.mutable_words()->Add(words.begin(), words.end());
        program.mutable_words()->Add(options.command.begin(), options.command.end());
        return program;
    };
    if (!options.programs) {
        add({});
        return;
    }
    for (const std::uint32_t rank : ranks.to_vector())
        add(options.programs->command(rank)).set_ranks(std::to_string(rank));
}

}  // namespace berth::cli::srun
