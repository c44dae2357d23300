#include "store/payloads.h"

#include <map>

#include <fmt/format.h>

#include "api/convert.h"
#include "base/text.h"
#include "trust/digest.h"

namespace berth {
namespace {

constexpr std::size_t payloads_per_sweep = 250;

struct Content {
    std::int64_t uses = 0;
    std::string digest;
    std::optional<std::int64_t> id;
};
using Contents = std::map<std::string_view, Content>;

/// Gives each its id.
Result<> put_contents(Database& database, Contents& contents) {
    for (auto& [bytes, content] : contents) {
        content.digest = sha256(bytes);
        BERTH_TRY(database.send("SELECT id FROM contents WHERE digest = ?", {content.digest}, [&](const Row& row) {
            content.id = row.number(0);
            return Result<>{};
        }));
    }
    std::int64_t last = BERTH_TRY(database.number("SELECT max(id) FROM contents")).value_or(0);
    for (auto& [bytes, content] : contents) {
        if (content.id) {
            BERTH_TRY(database.send("UPDATE contents SET uses = uses + ? WHERE id = ?", {content.uses, *content.id}));
            continue;
        }
        content.id = ++last;
        BERTH_TRY(database.send("INSERT INTO contents VALUES (?, ?, ?)", {last, content.digest, content.uses}));
        BERTH_TRY(database.send("INSERT INTO content_bytes VALUES (?, ?)", {last, bytes}));
    }
    return {};
}

Result<> put_submissions(Database& database, std::span<const std::pair<Receipt, Payload>> submissions) {
    Contents contents;
    for (const auto& [receipt, payload] : submissions) {
        ++contents[payload.script].uses;
        ++contents[payload.environment].uses;
    }
    BERTH_TRY(put_contents(database, contents));
    for (const auto& [receipt, payload] : submissions) {
        proto::Payload rest;
        encode(payload, rest);
        rest.clear_script();
        rest.clear_environment();
        BERTH_TRY(database.send("INSERT INTO submissions VALUES (?, ?, ?, ?, ?, ?, ?)",
                                {receipt.job, receipt.uid, receipt.key, receipt.time, *contents.at(payload.script).id,
                                 *contents.at(payload.environment).id, rest.SerializeAsString()}));
    }
    return {};
}

Result<> retire(Database& database, Time now, std::span<const JobId> submissions) {
    for (std::size_t first = 0; first < submissions.size(); first += payloads_per_sweep) {
        const auto some = submissions.subspan(first, std::min(payloads_per_sweep, submissions.size() - first));
        BERTH_TRY(
            database.send("INSERT INTO retirements VALUES ((SELECT coalesce(max(id), 0) + 1 FROM retirements), ?, ?)",
                          {now, fmt::to_string(fmt::join(some, ","))}));
    }
    return {};
}

/// A submission, and when it retired.
using Retirements = std::vector<std::pair<std::int64_t, Time>>;

Result<Retirements> take_retirements(Database& database, Time cutoff) {
    Retirements taken;
    for (bool has_found = true; has_found && taken.size() < payloads_per_sweep;) {
        has_found = false;
        BERTH_TRY(database.each(
            R"(DELETE FROM retirements WHERE id = (SELECT id FROM retirements WHERE time < ? LIMIT 1)
                                   RETURNING time, submissions)",
            {cutoff}, [&](const Row& row) {
                for (const std::string_view id : split(row.bytes(1), ','))
                    taken.emplace_back(parse_number<std::int64_t>(id).value_or(0), row.number<Duration>(0));
                has_found = true;
                return Result<>{};
            }));
    }
    return taken;
}

}  // namespace

Result<> write_payloads(Database& database, Time now, const Changes& changes) {
    if (!changes.submissions.empty()) BERTH_TRY(put_submissions(database, changes.submissions));
    return retire(database, now, changes.retired);
}

Result<> ask_for_payload(Database& database, JobId submission, proto::Payload& payload) {
    return database.send(R"(SELECT record, s.bytes, e.bytes FROM submissions
                            JOIN content_bytes s ON s.id = script JOIN content_bytes e ON e.id = environment
                            WHERE submissions.id = ?)",
                         {submission}, [&payload](const Row& row) -> Result<> {
                             BERTH_TRY(row.parse(0, payload));
                             payload.mutable_script()->assign(row.bytes(1));
                             payload.mutable_environment()->assign(row.bytes(2));
                             return {};
                         });
}

Result<bool> sweep_payloads(Database& database, Time cutoff) {
    const Retirements retirements = BERTH_TRY(take_retirements(database, cutoff));
    std::map<std::int64_t, std::int64_t> released;  // Uses, by content.
    for (const auto& [id, time] : retirements) {
        // One that has been requeued since stays open, and retires again.
        BERTH_TRY(database.send(R"(DELETE FROM open_submissions WHERE id = ?1 AND NOT EXISTS (
                                       SELECT 1 FROM jobs INDEXED BY jobs_in_order
                                       WHERE submission = ?1 AND (ended IS NULL OR ended > ?2)))",
                                {id, time}));
        BERTH_TRY(database.send(R"(DELETE FROM submissions
                                   WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM open_submissions WHERE id = ?1)
                                   RETURNING script, environment)",
                                {id}, [&](const Row& row) {
                                    ++released[row.number(0)];
                                    ++released[row.number(1)];
                                    return Result<>{};
                                }));
    }
    BERTH_TRY(database.flush());
    for (const auto& [id, uses] : released) {
        BERTH_TRY(database.send("UPDATE contents SET uses = uses - ? WHERE id = ?", {uses, id}));
        BERTH_TRY(database.send("DELETE FROM contents WHERE id = ? AND uses <= 0", {id}));
        BERTH_TRY(database.send(
            "DELETE FROM content_bytes WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM contents WHERE id = ?1)", {id}));
    }
    return retirements.size() >= payloads_per_sweep;
}

}  // namespace berth
