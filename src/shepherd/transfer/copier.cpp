#include "shepherd/transfer/copier.h"

#include <unistd.h>

#include <csignal>

#include <fmt/core.h>

#include "base/text.h"
#include "shepherd/transfer/rsync.h"

namespace berth {
namespace {

/// In a row, with nothing gained. The pauses double from a second, so this outlasts an outage of eight minutes.
constexpr int most_fruitless_tries = 10;
constexpr int most_repairs = 2;

bool is_stopped_within(Duration time) {
    sigset_t stop;
    ::sigemptyset(&stop);
    ::sigaddset(&stop, SIGTERM);
    const timespec patience{.tv_sec = time.count()};
    return TEMP_FAILURE_RETRY(::sigtimedwait(&stop, nullptr, &patience)) == SIGTERM;
}

class Copier {
public:
    Copier(const Copy& copy, std::uint32_t place, const Identity& owner, const Fd& board)
        : copy_{copy}, owner_{owner}, board_{board}, progress_{.copy = place} {}

    Result<> run() {
        BERTH_TRY(persevere(RsyncPass::Copy));
        for (int repairs = 0;; ++repairs) {
            BERTH_TRY(persevere(RsyncPass::Verify));
            if (!difference_) return {};
            if (repairs == most_repairs) {
                return fail(
                    fmt::format("{} differs in checksum each time it is copied; is something still writing to it?",
                                shell_word(*difference_)));
            }
            BERTH_TRY(persevere(RsyncPass::Repair));
        }
    }

private:
    Result<> persevere(RsyncPass pass) {
        std::uint64_t furthest = 0;
        for (int fruitless = 0;;) {
            enter(pass == RsyncPass::Verify ? TransferPhase::Verifying : TransferPhase::Copying);
            difference_.reset();
            const RsyncOutcome outcome =
                BERTH_TRY(run_rsync(rsync_command(copy_, pass), owner_, [this](std::string_view line) { hear(line); }));
            if (is_stopped_within(0s)) return fail("it was stopped");
            if (outcome.has_succeeded()) return {};
            if (!outcome.is_worth_retrying()) return fail(outcome.cause());

            fruitless = progress_.bytes > furthest ? 1 : fruitless + 1;
            furthest = std::max(furthest, progress_.bytes);
            ++progress_.failures;
            if (fruitless == most_fruitless_tries)
                return fail(fmt::format("{}, after {} tries", outcome.cause(), progress_.failures));
            enter(TransferPhase::Pausing);
            if (is_stopped_within(Duration{1 << (fruitless - 1)})) return fail("it was stopped");
        }
    }

    void hear(std::string_view line) {
        if (read_progress_line(line, progress_)) return enter(progress_.phase);
        if (!difference_) difference_ = read_difference(line);
    }

    void enter(TransferPhase phase) {
        progress_.phase = phase;
        std::ignore = ::pwrite(board_.get(), &progress_, sizeof progress_, 0);
    }

    const Copy& copy_;
    const Identity& owner_;
    const Fd& board_;
    TransferProgress progress_;
    std::optional<std::string> difference_;  // The first that the last pass found.
};

}  // namespace

Result<> make_copies(std::span<const Copy> copies, const Identity& owner, const Fd& progress) {
    BERTH_TRY(check_copies(copies));
    for (std::uint32_t place = 0; const Copy& copy : copies) {
        if (const Result<> copied = Copier{copy, place++, owner, progress}.run(); !copied)
            return fail(fmt::format("cannot copy {}: {}", to_string(copy), copied.error().message));
    }
    return {};
}

TransferProgress read_progress(const Fd& progress) {
    TransferProgress last;
    std::ignore = ::pread(progress.get(), &last, sizeof last, 0);
    return last;
}

}  // namespace berth
