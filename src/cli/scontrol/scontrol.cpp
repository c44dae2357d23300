/// scontrol: its options, the table of its commands, and the smallest of them.

#include <array>
#include <limits>

#include <fmt/core.h>

#include "base/fd.h"
#include "base/text.h"
#include "cli/flags.h"
#include "cli/scontrol/verbs.h"

namespace berth::cli {
namespace scontrol {
namespace {

struct Options : Invocation {
    std::optional<std::string> clusters;
    bool hidden = false;
    bool details = false;
    bool one_line = false;
    bool quiet = false;
};

using O = Options;

// clang-format off
constexpr auto flags = std::to_array<Flag<O>>({
    {{"all", 'a', "", "hidden partitions and their jobs too", "SCONTROL_ALL"}, set<&O::hidden>},
    {{"clusters|cluster", 'M', "NAME", "this cluster's name", "SLURM_CLUSTERS"}, store<&O::clusters>},
    {{"details", 'd', "", "add the CPUs and devices in use"}, set<&O::details>},
    {{"federation", 0, "", no_federation, "SCONTROL_FEDERATION"}},
    {{"future", 'F', "", "a FUTURE node is no part of the cluster until slurm.conf says so", "SCONTROL_FUTURE"}},
    {{"hide", 0, "", "no hidden partitions"}, set<&O::hidden, false>},
    {{"local", 0, "", "no effect: there is one cluster"}, no_effect},
    {{"oneliner", 'o', "", "each record on one line"}, set<&O::one_line>},
    {{"quiet", 'Q', "", "say nothing of records that do not exist"}, set<&O::quiet>},
    {{"sibling", 0, "", no_federation, "SCONTROL_SIBLING"}},
    {{"uid", 'u', "USER", "the kernel says who asks; run scontrol as that user"}},
    {{"verbose", 'v', "", "undo --quiet"}, set<&O::quiet, false>},
});
// clang-format on

Result<> reconfigure(Session& session, Words /*words*/) {
    proto::Request request;
    request.mutable_reconfigure();
    BERTH_TRY(or_fail("slurm_reconfigure error: ", session.client.call(request)));
    return {};
}

Result<> write(Session& session, Words words) {
    constexpr std::string_view lead = "job script retrieval failed: ";
    constexpr mode_t file_mode = 0666;
    if (abbreviates(words[0], "config", 3))
        return fail("scontrol: error: write config is not supported", "`scontrol show config` lists the settings");
    if (!abbreviates(words[0], "batch_script", 5))
        return fail(fmt::format("invalid write argument:{}", words[0]), "write batch_script JOB [FILE]");
    if (words.size() == 1) return fail("too few arguments for keyword:write", "name the job");
    const auto job = parse_job_ref(words[1]);
    if (!job) return fail_with(lead, {Denial::InvalidJobId, job.error().hint});

    auto script = read_script(session.client, *job);
    if (!script && script.error().denial == Denial::AccessDenied) script.error().denial = Denial::InvalidUser;
    if (!script) return fail_with(lead, script.error());
    const std::string path = words.size() > 2 ? words[2] : fmt::format("slurm-{}.sh", job->id);
    if (path == "-") {
        print(*script);
    } else if (const auto written = write_file(path, *script, file_mode); !written) {
        return fail("failed to open file " + written.error().message);
    } else {
        print(fmt::format("batch script for job {} written to {}\n", job->id, path));
    }
    return {};
}

Result<> version(Session& /*session*/, Words /*words*/) {
    print_version();
    return {};
}

template <auto member, bool value = true>
Result<> turn(Session& session, Words /*words*/) {
    if constexpr (std::is_invocable_v<decltype(member), Session&>) {
        session.*member = value;
    } else {
        session.style.*member = value;
    }
    return {};
}

Verb help;

struct Command {
    std::string_view keyword;
    std::size_t least;
    Verb* run;               // Without one, it is refused.
    std::string_view about;  // Or the refusal's hint.
    std::string_view operands;
    std::size_t fewest_words = 0;
    std::size_t most_words = 0;
};

constexpr std::size_t any = std::numeric_limits<std::size_t>::max();
constexpr std::string_view stop_hint = "`berth down` stops the cluster";
constexpr std::string_view reboot_hint = "drain the node, and reboot its host";
constexpr std::string_view log_hint = "the daemons' logs have one level";

// clang-format off
constexpr auto commands = std::to_array<Command>({
    {"show", 3, show, "print the records of a kind, or one of them",
     "job|step|node|partition|reservation|licenses|topology|config|hostnames|hostlist [NAME]", 1, 2},
    {"update", 1, update, "change a job, nodes, a partition or a reservation",
     "JobId=ID|NodeName=NODES|PartitionName=NAME|ReservationName=NAME KEY=VALUE...", 1, any},
    {"create", 2, create, "add a PartitionName or a reservation", "KEY=VALUE...", 1, any},
    {"delete", 3, remove, "remove a reservation, or a partition without jobs",
     "PartitionName=NAME|ReservationName=NAME", 1, 2},
    {"hold", 4, hold, "keep jobs from starting", "JOBS", 1, any},
    {"uhold", 3, hold_as_user, "the same, but their owner may release them", "JOBS", 1, any},
    {"holdu", 5, hold_as_user, "the same as uhold", "JOBS", 1, any},
    {"release", 3, release, "undo a hold", "JOBS", 1, any},
    {"requeue", 3, requeue, "stop jobs, and put them back in the queue", "JOBS", 1, any},
    {"requeuehold", 8, requeue_and_hold, "the same, and hold them", "JOBS", 1, any},
    {"suspend", 2, suspend, "pause running jobs", "JOBS", 1, any},
    {"resume", 3, resume, "let them go on", "JOBS", 1, any},
    {"write", 5, write, "save a job's script; - is standard output", "batch_script JOB [FILE]", 1, 3},
    {"reconfigure", 3, reconfigure, "read slurm.conf again"},
    {"ping", 3, report_ping, "say whether the controller answers"},
    {"version", 4, version, "print the version"},
    {"help", 2, help, "list these commands"},
    {"all", 2, turn<&Session::hidden>, "as --all, for the commands that follow"},
    {"hide", 2, turn<&Session::hidden, false>, "as --hide"},
    {"details", 3, turn<&SheetStyle::details>, "as --details"},
    {"oneliner", 1, turn<&SheetStyle::one_line>, "as --oneliner"},
    {"quiet", 4, turn<&Session::quiet>, "as --quiet"},
    {"verbose", 4, turn<&Session::quiet, false>, "as --verbose"},

    {"abort", 5, nullptr, stop_hint},
    {"cancel_reboot", 3, nullptr, reboot_hint},
    {"cluster", 2, nullptr, no_federation},
    {"completing", 2, nullptr, "`squeue -t CG` lists the jobs that are being stopped"},
    {"errnumstr", 2, nullptr, "Berth's errors are words, not numbers"},
    {"fsdampeningfactor", 3, nullptr, "set FairShareDampeningFactor in slurm.conf, and reconfigure"},
    {"listpids", 1, nullptr, "ps lists a job's processes on its node"},
    {"notify", 1, nullptr, "a batch job has no terminal to write to"},
    {"pidinfo", 3, nullptr, "SLURM_JOB_ID is in the environment of a job's processes"},
    {"reboot", 3, nullptr, reboot_hint},
    {"schedloglevel", 3, nullptr, log_hint},
    {"setdebug", 2, nullptr, log_hint},
    {"setdebugflags", 9, nullptr, log_hint},
    {"shutdown", 8, nullptr, stop_hint},
    {"takeover", 8, nullptr, "a standby takes over when the leader stops; run `berth down` on the leader's host"},
    {"token", 3, nullptr, "the kernel says who asks, so there are no tokens"},
    {"top", 3, nullptr, "raise the Nice of your other jobs with `scontrol update`"},
    {"wait_job", 2, nullptr, "a job's nodes are ready when it starts; `berth wait` waits for its end"},
});
// clang-format on

std::string command_help() {
    std::string text = "Commands:\n";
    for (const Command& command : commands) {
        if (command.run == nullptr) continue;
        text += fmt::format("  {:<29}  {}\n", fmt::format("{} {}", command.keyword, command.operands), command.about);
    }
    return text;
}

Result<> help(Session& /*session*/, Words /*words*/) {
    print(command_help());
    return {};
}

Result<> run_command(Session& session, Words words) {
    const Command* const command = find_keyword(commands, words[0]);
    if (command == nullptr) return fail("invalid keyword: " + words[0], "`scontrol help` lists the commands");
    if (command->run == nullptr)
        return fail(fmt::format("scontrol: error: {} is not supported", command->keyword), std::string{command->about});
    const Words rest = words.subspan(1);
    if (rest.size() < command->fewest_words || rest.size() > command->most_words) {
        const bool changes_records = command->run == update || command->run == create || command->run == remove;
        const std::string keyword = changes_records ? words[0] + " keyword" : "keyword:" + words[0];
        return fail(fmt::format("too {} arguments for {}", rest.empty() ? "few" : "many", keyword),
                    fmt::format("write: scontrol {} {}", command->keyword, command->operands));
    }
    session.style.notation.now = wall_clock();
    return command->run(session, rest);
}

Result<int> run(Arguments arguments) {
    constexpr Synopsis synopsis{"scontrol", "[COMMAND]",
                                "Shows and changes jobs, nodes, partitions and reservations.\n"
                                "`scontrol help` lists the commands. Without one, it reads them from standard input.",
                                true, command_help};
    const Options options = BERTH_TRY(parse_flags<Options>(synopsis, flags, arguments));
    if (options.is_answered) return 0;
    Session session{.client = Client{},
                    .style = {.notation = current_notation(console, true),
                              .task_lists = TaskListLimit::from_environment(),
                              .one_line = options.one_line,
                              .details = options.details},
                    .hidden = options.hidden,
                    .quiet = options.quiet};
    if (options.clusters) BERTH_TRY(require_cluster(session.client, "scontrol", *options.clusters));
    return run_or_converse(console, options.operands, [&](Words words) { return run_command(session, words); });
}

}  // namespace

Result<> report_ping(Session& /*session*/, Words /*words*/) {
    // The question is whether it answers now, so this does not wait out a restart.
    Client impatient{StateDir::find(), 1s};
    const auto pong = ping(impatient);
    print(fmt::format("Slurmctld(primary) at {} is {}\n", pong ? printable(pong->controller_host()) : real_hostname(),
                      pong ? "UP" : "DOWN"));
    if (pong) return {};
    const std::string hint = fmt::format("{}\n{} is the host that asked; the controller may be on another",
                                         pong.error().hint, real_hostname());
    return fail("", std::string{trim(hint)});
}

}  // namespace scontrol

int run_scontrol(Arguments arguments) {
    const Result<int> status = scontrol::run(arguments);
    return status ? *status : scontrol::console.fail_bare(status.error());
}

}  // namespace berth::cli
