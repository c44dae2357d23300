#include "model/conduct_text.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/text.h"
#include "syntax/duration.h"

namespace berth {
namespace {

std::string in_units(Mebibytes size) {
    return size < Mebibytes{1024}
               ? fmt::format("{} MB", size.count())
               : fmt::format("{:.4g} GB", std::round(static_cast<double>(size.count()) / 102.4) / 10);
}

std::string lifetime_of(const GuardRules& rules) {
    constexpr Duration day = std::chrono::days{1};
    const Duration lifetime = rules.offence_lifetime;
    return lifetime % day == 0s ? counted(lifetime / day, "day") : format_duration(lifetime);
}

/// With room to spare in memory and time, since the work was cut short.
std::string job_options(const Offence& offence) {
    const std::int64_t gibibytes = offence.memory.count() * 3 / 2 / 1024 + 1;
    const std::int64_t hours = 2 * (offence.time - offence.began) / 1h + 1;
    return fmt::format("--cpus-per-task={:.0f} --mem={}G --time={}:00:00", std::max(1.0, std::ceil(offence.cpus - 0.2)),
                       gibibytes, hours);
}

std::string describe_rerun(const Offence& offence) {
    const std::string options = job_options(offence);
    const std::string command = printable(offence.rerun);
    if (command.empty() || command != offence.rerun)
        return fmt::format("Such work belongs on a compute node. For a shell on one:\n    srun {} --pty bash\n",
                           options);
    return fmt::format(
        "Such work belongs on a compute node. To run it there:\n    srun {0} {1}\n"
        "or, to have it go on after you log out:\n    sbatch {0} --wrap={2}\n",
        options, command, shell_word(command));
}

}  // namespace

std::string describe_use(const Offence& offence) {
    const std::string length = format_duration(offence.time - offence.began);
    switch (offence.excess) {
        case Excess::Cpu:
            return fmt::format("{:.1f} cores for {}, against a limit of {:g}", offence.cpus, length,
                               offence.allowed_cpus);
        case Excess::Memory:
            return fmt::format("{} of memory, and had been over the limit of {} for {}", in_units(offence.memory),
                               in_units(offence.allowed_memory), length);
        case Excess::Exhaustion: break;
    }
    return fmt::format("{} of memory, and the node was about to run out", in_units(offence.memory));
}

std::string describe_offence(const Offence& offence) {
    std::string text =
        fmt::format("Berth {} {} of your processes on {}:\n", offence.is_enforced ? "stopped" : "would have stopped",
                    offence.processes, printable(offence.host));
    for (const std::string& command : offence.commands) text += fmt::format("    {}\n", printable(command));
    return text + fmt::format("You used {}.\n", describe_use(offence)) + describe_rerun(offence);
}

std::string describe_stakes(const GuardRules& rules) {
    if (rules.strikes == 0) return "An admin may revoke the access of someone who repeats this.\n";
    return fmt::format("{} strikes within {} revoke your access to the cluster.\n", rules.strikes, lifetime_of(rules));
}

std::string describe_standing(const Conduct& conduct, const GuardRules& rules) {
    if (conduct.revocation) return describe_revocation(conduct);
    return fmt::format("You have {}. {}", counted(conduct.strikes(), "strike"), describe_stakes(rules));
}

std::string describe_revocation(const Conduct& conduct) {
    const Revocation& revocation = *conduct.revocation;
    const std::string user = printable(conduct.user);
    return fmt::format(
        "{} has revoked {}'s access to this cluster: {}\n"
        "Logins and new jobs are refused until an admin runs `berth guard restore {}`.\n",
        revocation.by.empty() ? "The guard of the login nodes" : printable(revocation.by), user,
        printable(revocation.reason), shell_word(user));
}

}  // namespace berth
