#include "store/store.h"

#include <fmt/format.h>

#include "api/convert.h"
#include "store/job_rows.h"
#include "store/payloads.h"

namespace berth {
namespace {

template <class Message>
std::string serialized(const auto& value) {
    Message message;
    encode(value, message);
    return message.SerializeAsString();
}

/// A record keeps its place, so that they come back in the order in which they were made.
template <class Message>
Result<> put_record(Database& database, RecordKind kind, const std::string& name, const auto& value) {
    return database.send(R"(INSERT INTO records VALUES ((SELECT coalesce(max(id), 0) + 1 FROM records), ?, ?, ?)
                            ON CONFLICT (kind, name) DO UPDATE SET record = excluded.record)",
                         {kind, name, serialized<Message>(value)});
}

Result<> drop_record(Database& database, RecordKind kind, const std::string& name) {
    return database.send("DELETE FROM records WHERE kind = ? AND name = ?", {kind, name});
}

template <class Message, class Value>
Result<> put_or_drop(Database& database, RecordKind kind, const std::string& name, const std::optional<Value>& value) {
    return value ? put_record<Message>(database, kind, name, *value) : drop_record(database, kind, name);
}

template <class Message, class Value, class Name>
Result<> replace_records(Database& database, RecordKind kind, const AccountChange& change,
                         std::vector<Value> AccountTree::* list, Name Value::* name) {
    for (const Value& each : change.before.*list) BERTH_TRY(drop_record(database, kind, fmt::to_string(each.*name)));
    for (const Value& each : change.after.*list)
        BERTH_TRY(put_record<Message>(database, kind, fmt::to_string(each.*name), each));
    return {};
}

Result<> put_accounts(Database& database, const AccountChange& change) {
    using Kind = RecordKind;
    using Tree = AccountTree;
    BERTH_TRY(replace_records<proto::Account>(database, Kind::Account, change, &Tree::accounts, &Account::name));
    BERTH_TRY(replace_records<proto::User>(database, Kind::User, change, &Tree::users, &User::name));
    BERTH_TRY(replace_records<proto::Qos>(database, Kind::Qos, change, &Tree::qos, &Qos::id));
    return replace_records<proto::Association>(database, Kind::Association, change, &Tree::associations,
                                               &Association::id);
}

Result<> put_policy(Database& database, const Changes& changes) {
    for (const AccountChange& change : changes.accounts) BERTH_TRY(put_accounts(database, change));
    if (changes.serials) BERTH_TRY(put_record<proto::Serials>(database, RecordKind::Serials, "", *changes.serials));
    for (const auto& [id, meter] : changes.meters) {
        const RecordKind kind = id.first == LimitOwner::Qos ? RecordKind::QosMeter : RecordKind::AssociationMeter;
        BERTH_TRY(put_or_drop<proto::Meter>(database, kind, fmt::to_string(id.second), meter));
    }
    for (const auto& [name, reservation] : changes.reservations)
        BERTH_TRY(put_or_drop<proto::Reservation>(database, RecordKind::Reservation, name, reservation));
    for (const auto& [uid, conduct] : changes.conducts)
        BERTH_TRY(put_or_drop<proto::Conduct>(database, RecordKind::Conduct, fmt::to_string(uid), conduct));
    if (!changes.capacity) return {};
    return database.send("INSERT INTO capacities VALUES (?1, ?2) ON CONFLICT (since) DO UPDATE SET record = ?2",
                         {changes.capacity->since, serialized<proto::Capacity>(*changes.capacity)});
}

Result<> write(Database& database, Time now, const Changes& changes) {
    BERTH_TRY(write_payloads(database, now, changes));
    BERTH_TRY(write_jobs(database, changes));
    for (const auto& [job, restarts, step] : changes.steps) {
        BERTH_TRY(
            database.send("INSERT INTO steps VALUES (?1, ?2, ?3) ON CONFLICT (attempt, id) DO UPDATE SET record = ?3",
                          {attempt_key(job, restarts), step.id, serialized<proto::Step>(step)}));
    }
    for (const auto& [node, condition] : changes.nodes)
        BERTH_TRY(put_record<proto::NodeCondition>(database, RecordKind::NodeCondition, node, condition));
    return put_policy(database, changes);
}

}  // namespace

Result<Store> Store::open(const StoreAddress& address) {
    std::unique_ptr<Database> database = BERTH_TRY(open_store(address));
    BERTH_TRY(database->take_up_writing());
    return Store{std::move(database), BERTH_TRY(open_store(address)),
                 address.is_shared() ? std::nullopt : std::optional{Reserve{address.file}}};
}

Result<> Store::commit(Time now, const Changes& changes) {
    if (changes.empty()) return {};
    database_->expect_rows(changes.jobs.size());
    const auto try_once = [&] { return database_->transact([&] { return write(*database_, now, changes); }); };
    Result<> result = try_once();
    if (result || !reserve_) return result;
    // A quota that is full shows only as an error of writing, so any failure is taken for want of room. The log
    // goes first, since another program may take what is given up and not used at once.
    for (int failures = 0;; ++failures) {
        std::ignore = database_->recycle_log();
        result = try_once();
        if (result || !reserve_->give_up_some(failures)) return result;
    }
}

Result<> Store::keep_room(std::size_t jobs) { return reserve_ ? reserve_->keep_for(jobs) : Result<>{}; }

Result<> Store::rest() { return database_->rest(); }

Result<bool> Store::sweep(Time cutoff) {
    bool has_more = false;
    BERTH_TRY(database_->transact([&]() -> Result<> {
        has_more = BERTH_TRY(sweep_payloads(*database_, cutoff));
        return {};
    }));
    return has_more;
}

Result<> Store::purge(std::span<const Job> jobs) {
    return database_->transact([&]() -> Result<> {
        for (const Job& job : jobs) BERTH_TRY(erase_job(*database_, job));
        return {};
    });
}

Result<> Store::read_payloads(std::span<const std::pair<JobId, proto::Payload*>> by_submission) {
    for (const auto& [submission, payload] : by_submission) BERTH_TRY(ask_for_payload(*reader_, submission, *payload));
    return reader_->flush();
}

}  // namespace berth
