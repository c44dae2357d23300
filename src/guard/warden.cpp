#include "guard/warden.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <random>
#include <ranges>
#include <thread>

#include "base/pidfd.h"
#include "base/text.h"
#include "guard/census.h"
#include "guard/programs.h"
#include "model/conduct_text.h"

namespace berth::guard {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int censuses_per_window = 60;
constexpr Seconds most_between_censuses = 10s;
constexpr Seconds between_censuses_when_scarce = 1s;
constexpr std::int64_t reserve_percent = 5;
constexpr std::size_t commands_looked_at = 32;

class HostExaminer final : public Examiner {
public:
    HostExaminer(const GuardRules& rules, HostRole role, const std::function<Identity(Uid)>& identify)
        : rules_{rules}, role_{role}, identify_{identify} {}

    bool is_exempt(Uid user) override {
        const std::vector<std::string>& exempt = rules_.exempt_groups;
        return !exempt.empty() && std::ranges::find_first_of(exempt, identify_(user).group_names) != exempt.end();
    }

    Nature nature_of(const Process& process) override {
        if (!programs_) programs_.emplace(rules_, role_);
        return programs_->nature_of(process);
    }

    std::int64_t kib_of(const Process& process) override { return own_kib(process); }

private:
    const GuardRules& rules_;
    HostRole role_;
    const std::function<Identity(Uid)>& identify_;
    std::optional<Programs> programs_;
};

/// Checked after it is taken, so that the hold is on the process that was judged.
std::vector<PidFd> hold(std::span<const Process> processes) {
    std::vector<PidFd> held;
    for (const Process& process : processes) {
        if (auto one = PidFd::open(process.pid); one && is_still_there(process)) held.push_back(std::move(*one));
    }
    return held;
}

void carry_out(const Sentence& sentence, std::chrono::milliseconds grace) {
    std::vector<Process> shells = sentence.to_interrupt;
    if (sentence.prompt) shells.push_back(*sentence.prompt);
    for (const PidFd& shell : hold(shells)) shell.signal(SIGINT);
    const std::vector<PidFd> doomed = hold(sentence.to_kill);
    for (const int signal : {SIGTERM, SIGKILL}) {
        for (const PidFd& process : doomed) process.signal(signal);
        const Clock::time_point deadline = Clock::now() + grace;
        for (const PidFd& process : doomed)
            process.ends_within(std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()));
    }
}

std::vector<std::string> commands_of(const Sentence& sentence) {
    std::vector<std::string> commands;
    if (!sentence.to_interrupt.empty()) commands.emplace_back("(what ran at your shell's prompt)");
    for (const Process& process : sentence.to_kill | std::views::take(commands_looked_at)) {
        std::string command = command_of(process);
        if (command.size() > max_command_bytes) command = command.substr(0, max_command_bytes) + "...";
        if (!command.empty() && commands.size() < max_offence_commands && std::ranges::count(commands, command) == 0)
            commands.push_back(std::move(command));
    }
    return commands;
}

/// A terminal refuses a write while another is under way, as the shell's is just after a kill. One that has been
/// stopped refuses for good.
void write_if_ready(const Fd& terminal, std::string_view text) {
    for (int tries = 0; tries < 50 && !text.empty(); ++tries) {
        if (tries > 0) std::this_thread::sleep_for(5ms);
        text.remove_prefix(std::max<ssize_t>(0, ::write(terminal.get(), text.data(), text.size())));
    }
}

}  // namespace

Result<std::vector<Arrest>> Warden::patrol(const GuardRules& rules, HostRole role) {
    const HostMemory memory = BERTH_TRY(read_host_memory());
    const bool is_scarce =
        memory.available < rules.reserve.value_or(Mebibytes{memory.total.count() * reserve_percent / 100});
    const Seconds elapsed = Clock::now() - last_census_;
    const Seconds interval = std::min(Seconds{rules.window} / censuses_per_window,
                                      is_scarce ? between_censuses_when_scarce : most_between_censuses);
    if (elapsed < interval) return {};

    const Clock::time_point now = Clock::now();
    const std::vector<Process> census = BERTH_TRY(take_census());
    last_census_ = now;
    HostExaminer examiner{rules, role, identify_};
    std::vector<Arrest> arrests;
    for (const Finding& finding :
         tally_.review(census, elapsed, is_scarce ? std::optional{memory.total} : std::nullopt, rules, examiner))
        arrests.push_back(deal_with(finding, rules));
    return arrests;
}

Arrest Warden::deal_with(const Finding& finding, const GuardRules& rules) const {
    const Sentence& sentence = finding.sentence;
    const bool is_urgent = finding.excess == Excess::Exhaustion;
    std::random_device random;
    const Time now = wall_clock();
    Offence offence{
        .id = std::uniform_int_distribution<std::uint64_t>{}(random),
        .host = host_,
        .excess = finding.excess,
        // What fills the memory again at once is the same offence, and earns no further strike.
        .began = now - (is_urgent ? rules.window : std::chrono::floor<Duration>(finding.length)),
        .time = now,
        .cpus = finding.cpus,
        .memory = finding.memory,
        .allowed_cpus = rules.cpus,
        .allowed_memory = rules.memory,
        .processes = static_cast<std::uint32_t>(sentence.to_kill.size() + sentence.to_interrupt.size()),
        .commands = commands_of(sentence),
        .rerun = sentence.origin ? command_of(*sentence.origin) : "",
        .is_enforced = rules.mode == GuardMode::Enforce,
        .is_strike = sentence.is_fresh,
    };
    // A line that is cut short would run something else.
    if (offence.rerun.size() > max_command_bytes) offence.rerun.clear();
    if (offence.is_enforced) {
        carry_out(sentence, is_urgent ? 250ms : 2s);
        tell_terminals(finding.uid, describe_offence(offence) + describe_stakes(rules));
    }
    return {identify_(finding.uid), std::move(offence)};
}

void tell_terminals(Uid user, std::string_view text) {
    // A terminal may be in raw mode.
    std::string lines = "\a\r\n";
    for (const std::string_view line : split(text, '\n')) lines.append(line) += "\r\n";
    std::error_code none;
    for (const auto& entry : std::filesystem::directory_iterator{"/dev/pts", none}) {
        const auto is_theirs = [&](const struct stat& status) { return Uid{status.st_uid} == user; };
        struct stat status{};
        if (::stat(entry.path().c_str(), &status) != 0 || !is_theirs(status)) continue;
        const Result<Fd> terminal = open_file(entry.path(), O_WRONLY | O_NOCTTY | O_NONBLOCK);
        // Its number may have gone to someone else meanwhile.
        if (terminal && ::fstat(terminal->get(), &status) == 0 && is_theirs(status)) write_if_ready(*terminal, lines);
    }
}

}  // namespace berth::guard
