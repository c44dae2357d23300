#include "shepherd/transfer/copier.h"

#include <unistd.h>

#include <csignal>
#include <map>

#include <fmt/core.h>

#include "base/text.h"
#include "shepherd/transfer/rsync.h"

namespace berth {
namespace {

/// In a row, with nothing gained. The pauses double from a second, so this outlasts an outage of eight minutes.
constexpr int most_fruitless_tries = 10;
constexpr int most_repairs = 2;
constexpr std::size_t most_failures_told = 3;

bool is_stopped_within(Duration time) {
    sigset_t stop;
    ::sigemptyset(&stop);
    ::sigaddset(&stop, SIGTERM);
    const timespec patience{.tv_sec = time.count()};
    return TEMP_FAILURE_RETRY(::sigtimedwait(&stop, nullptr, &patience)) == SIGTERM;
}

std::string_view last_name(std::string_view place) {
    return place.substr((place.contains('/') ? place.rfind('/') : place.find(':')) + 1);
}

class Copier {
public:
    Copier(Copy copy, std::uint32_t place, const Identity& owner, const Fd& board)
        : copy_{std::move(copy)}, owner_{owner}, board_{board}, progress_{.copy = place} {}

    Result<> run() {
        BERTH_TRY(persevere(RsyncPass::Copy));
        if (has_skipped_source()) BERTH_TRY(follow_link());
        if (remarks_.contains(SkippedLink)) BERTH_TRY(persevere(RsyncPass::Link));
        for (int repairs = 0;; ++repairs) {
            BERTH_TRY(persevere(RsyncPass::Verify));
            if (remarks_.contains(LinkIsMissing)) {
                return fail(fmt::format("{} is a link, and the file or folder of that name at the destination was kept",
                                        shell_word(remarks_[LinkIsMissing])));
            }
            if (!remarks_.contains(Differs)) return {};
            if (repairs == most_repairs) {
                return fail(
                    fmt::format("{} differs in checksum each time it is copied; is something still writing to it?",
                                shell_word(remarks_[Differs])));
            }
            BERTH_TRY(persevere(RsyncPass::Repair));
        }
    }

    /// After a failure: whether it was stopped or cut off, so that other copies would fare no better.
    bool is_hopeless() const { return is_hopeless_; }

private:
    using enum RsyncRemark::Kind;

    bool has_skipped_source() const {
        const auto skipped = remarks_.find(SkippedLink);
        return skipped != remarks_.end() && skipped->second == last_name(copy_.source);
    }

    /// Whoever names a link means what it points to.
    Result<> follow_link() {
        follows_link_ = true;
        BERTH_TRY(persevere(RsyncPass::Copy));
        if (remarks_.contains(SkippedLink)) return fail("it is neither a file nor a folder");
        if (!remarks_.contains(SkippedFolder)) return {};
        follows_link_ = false;
        const bool needs_slash = !copy_.destination.ends_with('/') && !copy_.destination.ends_with(':');
        copy_.destination += fmt::format("{}{}/", needs_slash ? "/" : "", last_name(copy_.source));
        copy_.source += '/';
        return persevere(RsyncPass::Copy);
    }

    std::unexpected<Error> give_up(std::string why) {
        is_hopeless_ = true;
        return fail(std::move(why));
    }

    Result<> persevere(RsyncPass pass) {
        std::uint64_t furthest = 0;
        for (int fruitless = 0;;) {
            enter(pass == RsyncPass::Verify ? TransferPhase::Verifying : TransferPhase::Copying);
            remarks_.clear();
            const RsyncOutcome outcome = BERTH_TRY(run_rsync(rsync_command(copy_, pass, follows_link_), owner_,
                                                             [&](std::string_view line) { hear(line, pass); }));
            if (is_stopped_within(0s)) return give_up("it was stopped");
            if (outcome.has_succeeded()) return {};
            if (!outcome.is_worth_retrying()) return fail(outcome.cause());

            fruitless = progress_.bytes > furthest ? 1 : fruitless + 1;
            furthest = std::max(furthest, progress_.bytes);
            ++progress_.failures;
            if (fruitless == most_fruitless_tries)
                return give_up(fmt::format("{}, after {} tries", outcome.cause(), progress_.failures));
            enter(TransferPhase::Pausing);
            if (is_stopped_within(Duration{1 << (fruitless - 1)})) return give_up("it was stopped");
        }
    }

    void hear(std::string_view line, RsyncPass pass) {
        if (pass != RsyncPass::Link && read_progress_line(line, progress_)) return enter(progress_.phase);
        if (const auto remark = read_remark(line)) remarks_.try_emplace(remark->kind, remark->name);
    }

    void enter(TransferPhase phase) {
        progress_.phase = phase;
        std::ignore = ::pwrite(board_.get(), &progress_, sizeof progress_, 0);
    }

    Copy copy_;
    const Identity& owner_;
    const Fd& board_;
    TransferProgress progress_;
    std::map<RsyncRemark::Kind, std::string> remarks_;  // The first of each kind, from the last pass.
    bool follows_link_ = false;
    bool is_hopeless_ = false;
};

}  // namespace

Result<> make_copies(std::span<const Copy> copies, const Identity& owner, const Fd& progress) {
    BERTH_TRY(check_copies(copies));
    std::vector<std::string> failures;
    for (std::uint32_t place = 0; const Copy& copy : copies) {
        Copier copier{copy, place++, owner, progress};
        if (const Result<> copied = copier.run(); !copied)
            failures.push_back(fmt::format("cannot copy {}: {}", to_string(copy), copied.error().message));
        if (copier.is_hopeless()) break;
    }
    if (failures.empty()) return {};
    const std::size_t told = std::min(failures.size(), most_failures_told);
    return fail(join(std::span{failures}.first(told), "; ") +
                (told < failures.size() ? fmt::format("; and {} more", failures.size() - told) : ""));
}

TransferProgress read_progress(const Fd& progress) {
    TransferProgress last;
    std::ignore = ::pread(progress.get(), &last, sizeof last, 0);
    return last;
}

}  // namespace berth
