#include "agent/sentry.h"

#include <unistd.h>

#include <fmt/core.h>

#include "api/name_service.h"
#include "api/roster_file.h"
#include "base/text.h"
#include "model/conduct_text.h"
#include "net/log.h"

namespace berth {
namespace {

constexpr std::size_t most_unstored = 1000;

}  // namespace

Sentry::Sentry(Loop& loop, StateDir dir, std::function<void(const proto::FromAgent&)> report)
    : loop_{loop}, dir_{std::move(dir)}, report_{std::move(report)}, next_patrol_{loop} {
    if (Result<Roster> stored = read_roster(dir_)) follow(std::move(*stored));
}

void Sentry::take_roster(const proto::Roster& message) {
    // Only root can kill another's processes or admit a login.
    if (::geteuid() != 0 || std::exchange(stored_, message.SerializeAsString()) == stored_) return;
    auto roster = decoded<Roster>(message);
    std::vector<Conduct> newly_revoked;
    for (const Conduct& conduct : roster.conducts) {
        const Conduct* const before = roster_.find(conduct.uid);
        if (roster.role != HostRole::Compute && conduct.revocation && (before == nullptr || !before->revocation))
            newly_revoked.push_back(conduct);
    }
    const auto write = [path = dir_.roster(), bytes = stored_, newly_revoked = std::move(newly_revoked)] {
        Result<> written = replace_file(path, bytes, 0600);
        for (const Conduct& conduct : newly_revoked) guard::tell_terminals(conduct.uid, describe_revocation(conduct));
        return written;
    };
    started(scribe_).run(write, [this](const Result<>& written) {
        if (written) return;
        log::error("logins go by an old roster: " + written.error().message);
        stored_.clear();
    });
    follow(std::move(roster));
}

void Sentry::note_stored(std::uint64_t offence) {
    std::erase_if(unstored_, [&](const proto::FromAgent& each) { return each.accusation().offence().id() == offence; });
}

void Sentry::report_again() const {
    for (const proto::FromAgent& message : unstored_) report_(message);
}

void Sentry::follow(Roster roster) {
    roster_ = std::move(roster);
    if (warden_ || !is_on_duty()) return;
    log::info("guarding this host");
    warden_.emplace(real_hostname(), [](Uid uid) { return identify(uid); });
    patrol();
}

bool Sentry::is_on_duty() const { return roster_.role != HostRole::Compute && roster_.guard.mode != GuardMode::Off; }

void Sentry::patrol() {
    if (!is_on_duty()) return warden_.reset();
    started(patroller_)
        .run([this, rules = roster_.guard, role = roster_.role] { return warden_->patrol(rules, role); },
             [this](const Result<std::vector<guard::Arrest>>& arrests) {
                 const std::string fault = arrests ? "" : arrests.error().message;
                 if (std::exchange(last_fault_, fault) != fault && !arrests) log::error("the guard is blind: " + fault);
                 for (const guard::Arrest& arrest : arrests.value_or(std::vector<guard::Arrest>{})) accuse(arrest);
                 next_patrol_.set(guard::between_patrols, [this] { patrol(); });
             });
}

void Sentry::accuse(const guard::Arrest& arrest) {
    const auto& [user, offence] = arrest;
    log::warn(printable(fmt::format("the guard {} {} of {}'s processes, which used {}: {}",
                                    offence.is_enforced ? "stopped" : "would have stopped", offence.processes,
                                    user.user, describe_use(offence), join(offence.commands, "; "))));
    proto::FromAgent message;
    proto::Accusation& accusation = *message.mutable_accusation();
    accusation.set_uid(std::to_underlying(user.uid));
    accusation.set_user(user.user);
    encode(offence, *accusation.mutable_offence());
    report_(message);
    if (unstored_.size() < most_unstored) unstored_.push_back(std::move(message));
}

Workers& Sentry::started(std::optional<Workers>& workers) { return workers ? *workers : workers.emplace(loop_, 1); }

}  // namespace berth
