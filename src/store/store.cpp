#include "store/store.h"

#include <algorithm>

#include <fmt/format.h>
#include <openssl/sha.h>

#include "api/convert.h"
#include "base/text.h"
#include "store/job_rows.h"
#include "store/schema.h"

namespace berth {
namespace {

constexpr std::size_t payloads_per_sweep = 250;
constexpr std::size_t usual_log_pages = 1000;
constexpr std::size_t most_log_pages = 64'000;

std::string digest_of(const std::string& bytes) {
    std::string digest(SHA256_DIGEST_LENGTH, '\0');
    SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
           reinterpret_cast<unsigned char*>(digest.data()));
    return digest;
}

template <class Message>
std::string serialized(const auto& value) {
    Message message;
    encode(value, message);
    return message.SerializeAsString();
}

Result<std::int64_t> use_content(Database& database, const std::string& bytes) {
    const std::string digest = digest_of(bytes);
    if (const auto known = BERTH_TRY(database.number("SELECT id FROM contents WHERE digest = ?", {digest}))) {
        BERTH_TRY(database.run("UPDATE contents SET uses = uses + 1 WHERE id = ?", {*known}));
        return *known;
    }
    BERTH_TRY(database.run("INSERT INTO contents (digest, uses) VALUES (?, 1)", {digest}));
    const std::int64_t id = database.last_inserted();
    BERTH_TRY(database.run("INSERT INTO content_bytes VALUES (?, ?)", {id, bytes}));
    return id;
}

Result<> release_content(Database& database, std::int64_t id) {
    if (BERTH_TRY(database.number("UPDATE contents SET uses = uses - 1 WHERE id = ? RETURNING uses", {id})) > 0)
        return {};
    BERTH_TRY(database.run("DELETE FROM contents WHERE id = ?", {id}));
    return database.run("DELETE FROM content_bytes WHERE id = ?", {id});
}

Result<> put_submission(Database& database, const Receipt& receipt, const Payload& payload) {
    const std::int64_t script = BERTH_TRY(use_content(database, payload.script));
    const std::int64_t environment = BERTH_TRY(use_content(database, payload.environment));
    proto::Payload rest;
    encode(payload, rest);
    rest.clear_script();
    rest.clear_environment();
    return database.run(
        "INSERT INTO submissions VALUES (?, ?, ?, ?, ?, ?, ?)",
        {receipt.job, receipt.uid, receipt.key, receipt.time, script, environment, rest.SerializeAsString()});
}

Result<> retire(Database& database, Time now, std::span<const JobId> submissions) {
    for (std::size_t first = 0; first < submissions.size(); first += payloads_per_sweep) {
        const auto some = submissions.subspan(first, std::min(payloads_per_sweep, submissions.size() - first));
        BERTH_TRY(database.run("INSERT INTO retirements (time, submissions) VALUES (?, ?)",
                               {now, fmt::to_string(fmt::join(some, ","))}));
    }
    return {};
}

/// Unless it has been requeued since it retired, in which case it retires again.
Result<> close_submission(Database& database, std::int64_t id, Time retired) {
    if (BERTH_TRY(database.number(R"(SELECT 1 FROM jobs INDEXED BY jobs_in_order
                                     WHERE submission = ? AND (ended IS NULL OR ended > ?) LIMIT 1)",
                                  {id, retired})))
        return {};
    BERTH_TRY(database.run("DELETE FROM open_submissions WHERE id = ?", {id}));
    return database.each("DELETE FROM submissions WHERE id = ? RETURNING script, environment", {id},
                         [&](const Row& row) -> Result<> {
                             BERTH_TRY(release_content(database, row.number(0)));
                             return release_content(database, row.number(1));
                         });
}

/// A record keeps its place, so that they come back in the order in which they were made.
template <class Message>
Result<> put_record(Database& database, RecordKind kind, const std::string& name, const auto& value) {
    return database.run("INSERT INTO records VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET record = excluded.record",
                        {kind, name, serialized<Message>(value)});
}

Result<> drop_record(Database& database, RecordKind kind, const std::string& name) {
    return database.run("DELETE FROM records WHERE kind = ? AND name = ?", {kind, name});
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
    return database.run("REPLACE INTO capacities VALUES (?, ?)",
                        {changes.capacity->since, serialized<proto::Capacity>(*changes.capacity)});
}

}  // namespace

Result<Store> Store::open(const std::string& folder) {
    Database database = BERTH_TRY(open_store(folder));
    // In kibibytes. A commit that outgrows it writes some pages twice.
    BERTH_TRY(database.run_script("PRAGMA cache_size = -16384"));
    return Store{std::move(database)};
}

Result<> Store::commit(Time now, const Changes& changes) {
    if (changes.empty()) return {};
    // A flood rewrites the same pages again and again, and a longer log lets a checkpoint copy each just once.
    const std::size_t log_pages = std::clamp(64 * changes.jobs.size(), usual_log_pages, most_log_pages);
    database_.checkpoint_at(log_pages);
    has_long_log_ = has_long_log_ || log_pages > usual_log_pages;
    return database_.transact([&]() -> Result<> {
        for (const auto& [receipt, payload] : changes.submissions)
            BERTH_TRY(put_submission(database_, receipt, payload));
        BERTH_TRY(write_jobs(database_, changes));
        for (const auto& [job, restarts, step] : changes.steps) {
            BERTH_TRY(database_.run("REPLACE INTO steps VALUES (?, ?, ?)",
                                    {attempt_key(job, restarts), step.id, serialized<proto::Step>(step)}));
        }
        BERTH_TRY(retire(database_, now, changes.retired));
        for (const auto& [node, condition] : changes.nodes) {
            BERTH_TRY(put_record<proto::NodeCondition>(database_, RecordKind::NodeCondition, node, condition));
        }
        return put_policy(database_, changes);
    });
}

Result<> Store::rest() {
    return std::exchange(has_long_log_, false) ? database_.run("PRAGMA wal_checkpoint") : Result<>{};
}

Result<bool> Store::sweep(Time cutoff) {
    std::size_t swept = 0;
    const auto close_all = [&](const Row& row) -> Result<> {
        for (const std::string_view id : split(row.bytes(1), ',')) {
            BERTH_TRY(
                close_submission(database_, parse_number<std::int64_t>(id).value_or(0), Time{row.number<Duration>(0)}));
            ++swept;
        }
        return {};
    };
    BERTH_TRY(database_.transact([&]() -> Result<> {
        while (swept < payloads_per_sweep) {
            const auto next =
                BERTH_TRY(database_.number("SELECT id FROM retirements WHERE time < ? LIMIT 1", {cutoff}));
            if (!next) break;
            BERTH_TRY(
                database_.each("DELETE FROM retirements WHERE id = ? RETURNING time, submissions", {*next}, close_all));
        }
        return {};
    }));
    return swept >= payloads_per_sweep;
}

Result<> Store::purge(std::span<const Job> jobs) {
    return database_.transact([&]() -> Result<> {
        for (const Job& job : jobs) BERTH_TRY(erase_job(database_, job));
        return {};
    });
}

Result<> Store::read_payload(JobId submission, proto::Payload& payload) {
    return database_.each(R"(SELECT record, s.bytes, e.bytes FROM submissions
                             JOIN content_bytes s ON s.id = script JOIN content_bytes e ON e.id = environment
                             WHERE submissions.id = ?)",
                          {submission}, [&](const Row& row) -> Result<> {
                              BERTH_TRY(row.parse(0, payload));
                              payload.mutable_script()->assign(row.bytes(1));
                              payload.mutable_environment()->assign(row.bytes(2));
                              return {};
                          });
}

}  // namespace berth
