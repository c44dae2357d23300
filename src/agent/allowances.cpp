#include "agent/allowances.h"

#include <algorithm>
#include <ranges>

#include "base/time.h"

namespace berth {
namespace {

/// A user who has been quiet may send this long's worth at once.
constexpr auto burst = 500ms;
/// Some requests are never answered, as when their callers or the controller go.
constexpr auto patience = 1s;

}  // namespace

Allowances::Seat::~Seat() {
    --account_.connections;
    account_.bytes -= bytes_;
}

bool Allowances::Seat::hold(std::size_t bytes) {
    const std::size_t before = std::exchange(bytes_, bytes);
    account_.bytes += bytes - before;
    return bytes <= before || account_.bytes <= account_.limits.bytes;
}

std::shared_ptr<Allowances::Seat> Allowances::seat(Uid user) {
    Account& account = accounts_.try_emplace(user, loop_, limits_).first->second;
    return account.connections < limits_.connections ? std::make_shared<Seat>(account) : nullptr;
}

void Allowances::in_turn(const std::shared_ptr<Seat>& seat, int requests, Errand errand) {
    Account& account = seat->account_;
    // Or those of callers who come and go could pile up behind one that waits.
    if (account.waiting.size() > 2 * limits_.connections)
        std::erase_if(account.waiting, [](const auto& each) { return each.seat.expired(); });
    account.waiting.emplace_back(seat, requests, std::move(errand));
    if (account.waiting.size() == 1) serve(account);
}

void Allowances::note_answer(std::uint64_t channel) {
    const auto known = by_channel_.extract(channel);
    if (!known) return;
    known.mapped()->unanswered.erase(channel);
    serve(*known.mapped());
}

void Allowances::serve(Account& account) {
    const Clock::time_point now = Clock::now();
    std::erase_if(account.unanswered,
                  [&](const auto& each) { return each.second <= now && by_channel_.erase(each.first); });
    while (!account.waiting.empty()) {
        Clock::time_point due = account.paid_until - burst;
        if (account.unanswered.size() >= limits_.unanswered)
            due = std::ranges::min(account.unanswered | std::views::values);
        if (due > now) return account.timer.set(due - now, [this, &account] { serve(account); });

        auto [seat, requests, errand] = std::move(account.waiting.front());
        account.waiting.pop_front();
        if (seat.expired()) continue;
        account.paid_until =
            std::max(account.paid_until, now) + requests * Clock::duration{1s} / limits_.requests_per_second;
        if (const std::optional<std::uint64_t> channel = errand()) {
            account.unanswered[*channel] = now + patience;
            by_channel_[*channel] = &account;
        }
    }
}

}  // namespace berth
