#include "store/election.h"

#include "store/postgresql.h"
#include "store/schema.h"

namespace berth {

Result<Election> Election::enter(const std::string& url, std::string candidate) {
    return Election{BERTH_TRY(open_postgresql(url)), std::move(candidate)};
}

Result<std::optional<Epoch>> Election::stand(Clock::time_point now) {
    // While the server is away the leader cannot beat, so that time does not count.
    const std::optional<Clock::time_point> since = std::exchange(still_since_, std::nullopt);
    const Reign before = std::exchange(seen_, BERTH_TRY(read()));
    still_since_ = before == seen_ ? since.value_or(now) : now;
    const bool is_free = seen_.holder.empty() || seen_.holder == candidate_ || now - *still_since_ >= lease;
    return is_free ? take_over() : std::nullopt;
}

Result<Election::Reign> Election::read() {
    Reign reign;
    BERTH_TRY(database_->send("SELECT set_config('application_name', 'berth candidate', false)"));
    BERTH_TRY(database_->each("SELECT epoch, beats, holder, format FROM reign", {}, [&](const Row& row) {
        reign = {row.number<Epoch>(0), row.number(1), std::string{row.bytes(2)}};
        return check_format(*database_, row.number(3));
    }));
    return reign;
}

Result<std::optional<Epoch>> Election::take_over() {
    // From the clock too, so that a store which is made anew from a backup goes on beyond what agents have seen.
    const auto clock = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
    const Epoch next{std::max<std::uint64_t>(std::to_underlying(seen_.epoch) + 1, clock.time_since_epoch().count())};
    // A leader that was paused inside a transaction would hold its locks for ever.
    if (seen_.epoch != Epoch::None) {
        BERTH_TRY(database_->send(R"(SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                                     WHERE datname = current_database() AND application_name = 'berth ' || ?)",
                                  {seen_.epoch}));
    }
    BERTH_TRY(database_->send("SELECT set_config('lock_timeout', '1s', true)"));
    const auto won =
        BERTH_TRY(database_->number("UPDATE reign SET epoch = ?, holder = ? WHERE epoch = ? AND beats = ? RETURNING 1",
                                    {next, candidate_, seen_.epoch, seen_.beats}));
    return won ? std::optional{next} : std::nullopt;
}

// A beat need not last, and a slow disk should depose no one.
Result<bool> Election::beat(Epoch epoch) {
    BERTH_TRY(database_->send("SELECT set_config('synchronous_commit', 'off', true)"));
    return BERTH_TRY(database_->number("UPDATE reign SET beats = beats + 1 WHERE epoch = ? RETURNING 1", {epoch}))
        .has_value();
}

Result<bool> Election::has_rival() {
    return BERTH_TRY(database_->number(R"(SELECT 1 FROM pg_stat_activity
                                          WHERE datname = current_database() AND application_name = 'berth candidate'
                                          AND pid <> pg_backend_pid() AND state_change > now() - interval '2 s')"))
        .has_value();
}

Result<> Election::resign(Epoch epoch) {
    return database_->each("UPDATE reign SET holder = '' WHERE epoch = ?", {epoch}, {});
}

}  // namespace berth
