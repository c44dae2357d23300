/// What each user may take of an agent and, through it, of the controller, so that none can slow the others.
#pragma once

#include <deque>
#include <map>

#include "base/ids.h"
#include "net/loop.h"

namespace berth {

class Allowances {
    struct Account;

public:
    struct Limits {
        std::size_t connections = 16'384;  // An srun has one for each of its nodes.
        std::size_t bytes = 256 << 20;
        std::size_t unanswered = 32;
        int requests_per_second = 5000;
    };

    /// One connection's part of its user's allowance.
    class Seat {
    public:
        explicit Seat(Account& account) : account_{account} { ++account_.connections; }
        Seat(const Seat&) = delete;
        ~Seat();

        /// In place of what it held before. Returns whether its user is still within the limit.
        bool hold(std::size_t bytes);

    private:
        friend class Allowances;

        Account& account_;
        std::size_t bytes_ = 0;
    };

    /// Returns the channel on which the controller will soon answer, if it will.
    using Errand = std::move_only_function<std::optional<std::uint64_t>()>;

    Allowances(Loop& loop, Limits limits) : loop_{loop}, limits_{limits} {}

    const Limits& limits() const { return limits_; }

    /// Null if the user has too many.
    std::shared_ptr<Seat> seat(Uid user);

    /// At once, unless the user has been sending too fast or has too much unanswered. Never, if the seat goes first.
    /// It counts as so many `requests`.
    void in_turn(const std::shared_ptr<Seat>& seat, int requests, Errand errand);
    void note_answer(std::uint64_t channel);

private:
    using Clock = std::chrono::steady_clock;

    struct Waiting {
        std::weak_ptr<Seat> seat;
        int requests = 0;
        Errand errand;
    };

    struct Account {
        Account(Loop& loop, const Limits& all) : limits{all}, timer{loop} {}

        const Limits& limits;
        std::size_t connections = 0;
        std::size_t bytes = 0;
        std::deque<Waiting> waiting;
        std::map<std::uint64_t, Clock::time_point> unanswered;  // With when each stops counting.
        Clock::time_point paid_until;
        Timer timer;
    };

    void serve(Account& account);

    Loop& loop_;
    const Limits limits_;
    std::map<Uid, Account> accounts_;
    std::map<std::uint64_t, Account*> by_channel_;
};

}  // namespace berth
