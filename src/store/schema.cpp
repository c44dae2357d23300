#include "store/schema.h"

#include <unistd.h>

#include <array>
#include <filesystem>

#include <fmt/format.h>

#include "base/fd.h"
#include "store/postgresql.h"
#include "store/sqlite.h"

namespace berth {
namespace {

/// A column named `record` holds a message of proto/. The writer chooses every id, since there is only one.
constexpr auto first_format = std::to_array<Sql>({
    // Every attempt at every job, kept until it is purged. Jobs start and end in no order, so whatever an end
    // changes in place costs a page. It changes only its own row: all else is appended, and tidied later.
    R"(CREATE TABLE jobs (
        attempt    INTEGER PRIMARY KEY,
        submission INTEGER NOT NULL,
        task       INTEGER NOT NULL,
        ended      INTEGER,
        spec       INTEGER NOT NULL,
        files      INTEGER NOT NULL,
        record     BLOB NOT NULL
    ) STRICT)",
    "CREATE INDEX jobs_in_order ON jobs (submission, task)",
    "CREATE INDEX jobs_by_end ON jobs (ended, submission) WHERE ended IS NOT NULL",

    // The submissions that have an unfinished job, and those that lately had.
    R"(CREATE TABLE open_submissions (
        id INTEGER PRIMARY KEY
    ) STRICT)",

    // The submissions whose last jobs ended at one time, until that is a while ago.
    R"(CREATE TABLE retirements (
        id          INTEGER PRIMARY KEY,
        time        INTEGER NOT NULL,
        submissions BLOB NOT NULL  -- Ids in decimal, with commas between.
    ) STRICT)",
    "CREATE INDEX retirements_by_time ON retirements (time)",

    // The steps of the attempts in `jobs`, purged with them.
    R"(CREATE TABLE steps (
        attempt INTEGER NOT NULL,
        id      INTEGER NOT NULL,
        record  BLOB NOT NULL,
        PRIMARY KEY (attempt, id)
    ) STRICT, WITHOUT ROWID)",

    // Jobs' specs and files, which the jobs of a submission share.
    R"(CREATE TABLE parts (
        id     INTEGER PRIMARY KEY,
        record BLOB NOT NULL
    ) STRICT)",

    // Kept until a while after the submission's last job has ended.
    R"(CREATE TABLE submissions (
        id          INTEGER PRIMARY KEY,
        uid         INTEGER NOT NULL,
        key         INTEGER NOT NULL,
        time        INTEGER NOT NULL,
        script      INTEGER NOT NULL,
        environment INTEGER NOT NULL,
        record      BLOB NOT NULL  -- The rest of the payload.
    ) STRICT)",

    // Scripts and environments, each once. The bytes are apart so that counting a use does not rewrite them.
    R"(CREATE TABLE contents (
        id     INTEGER PRIMARY KEY,
        digest BLOB NOT NULL UNIQUE,
        uses   INTEGER NOT NULL
    ) STRICT)",
    R"(CREATE TABLE content_bytes (
        id    INTEGER PRIMARY KEY,
        bytes BLOB NOT NULL
    ) STRICT)",

    // The hosts that have joined, until a while after the last certificate of a revoked one has expired.
    R"(CREATE TABLE members (
        id         INTEGER PRIMARY KEY,
        host       BLOB NOT NULL,
        clearance  INTEGER NOT NULL,
        expires    INTEGER NOT NULL,
        is_revoked INTEGER NOT NULL
    ) STRICT)",
    "CREATE INDEX members_by_host ON members (host)",

    // The key and certificate of a cluster of real hosts, in PEM.
    R"(CREATE TABLE authority (
        id  INTEGER PRIMARY KEY,
        pem BLOB NOT NULL
    ) STRICT)",

    // The tokens that admins have given out, by the SHA-256 of their secrets.
    R"(CREATE TABLE invitations (
        digest    BLOB PRIMARY KEY,
        host      BLOB NOT NULL,
        clearance INTEGER NOT NULL,
        expires   INTEGER NOT NULL,
        is_used   INTEGER NOT NULL
    ) STRICT, WITHOUT ROWID)",

    // What the cluster had, from each moment at which that changed.
    R"(CREATE TABLE capacities (
        since  INTEGER PRIMARY KEY,
        record BLOB NOT NULL
    ) STRICT)",

    // The small things, which are read only at the start.
    R"(CREATE TABLE records (
        id     INTEGER PRIMARY KEY,
        kind   INTEGER NOT NULL,
        name   BLOB NOT NULL,
        record BLOB NOT NULL,
        UNIQUE (kind, name)
    ) STRICT)",
});

/// Each takes a store from the format of its place in the list to the next. One that has been released never changes.
constexpr auto migrations = std::to_array<std::span<const Sql>>({first_format});

struct TableCopy {
    Sql select;
    Sql insert;
};

/// For each table of the latest format.
constexpr auto copies = std::to_array<TableCopy>({
    {"SELECT * FROM jobs ORDER BY attempt", "INSERT INTO jobs VALUES (?, ?, ?, ?, ?, ?, ?)"},
    {"SELECT * FROM open_submissions ORDER BY id", "INSERT INTO open_submissions VALUES (?)"},
    {"SELECT * FROM retirements ORDER BY id", "INSERT INTO retirements VALUES (?, ?, ?)"},
    {"SELECT * FROM steps ORDER BY attempt, id", "INSERT INTO steps VALUES (?, ?, ?)"},
    {"SELECT * FROM parts ORDER BY id", "INSERT INTO parts VALUES (?, ?)"},
    {"SELECT * FROM submissions ORDER BY id", "INSERT INTO submissions VALUES (?, ?, ?, ?, ?, ?, ?)"},
    {"SELECT * FROM contents ORDER BY id", "INSERT INTO contents VALUES (?, ?, ?)"},
    {"SELECT * FROM content_bytes ORDER BY id", "INSERT INTO content_bytes VALUES (?, ?)"},
    {"SELECT * FROM members", "INSERT INTO members VALUES (?, ?, ?, ?, ?)"},
    {"SELECT * FROM authority", "INSERT INTO authority VALUES (?, ?)"},
    {"SELECT * FROM invitations", "INSERT INTO invitations VALUES (?, ?, ?, ?, ?)"},
    {"SELECT * FROM capacities", "INSERT INTO capacities VALUES (?, ?)"},
    {"SELECT * FROM records", "INSERT INTO records VALUES (?, ?, ?, ?)"},
});

/// In a transaction.
Result<> migrate(Database& database) {
    for (std::int64_t format = BERTH_TRY(database.format()); format < std::ssize(migrations); ++format)
        BERTH_TRY(database.migrate(migrations[format], format + 1));
    return {};
}

// A file gets its name only once it has its tables. So one without them is not new, and SQLite must not make it so.
Result<std::unique_ptr<Database>> open_file_store(const std::string& path) {
    std::error_code error;
    if (!std::filesystem::exists(path, error) && !error) {
        if (std::filesystem::exists(path + "-wal", error)) return damage(path + " is missing, and its log is not");
        BERTH_TRY(make_store_file(path, {}));
    }
    if (std::filesystem::file_size(path, error) == 0) return damage(path + " is empty");
    std::unique_ptr<Database> database = BERTH_TRY(open_sqlite(path));
    if (BERTH_TRY(database->format()) <= 0) return damage(path + " is a database, but not Berth's");
    return database;
}

}  // namespace

Result<std::unique_ptr<Database>> open_store(const StoreAddress& address) {
    std::unique_ptr<Database> database =
        BERTH_TRY(address.is_shared() ? open_postgresql(address.url, address.epoch) : open_file_store(address.file));
    const std::int64_t format = BERTH_TRY(database->format());
    BERTH_TRY(check_format(*database, format));
    if (format < std::ssize(migrations)) BERTH_TRY(database->transact([&] { return migrate(*database); }));
    return database;
}

Result<> make_store_file(const std::string& path, const std::function<Result<>(Database&)>& fill) {
    const std::string draft = fmt::format("{}.{}.part", path, ::getpid());
    const auto make = [&]() -> Result<> {
        const std::unique_ptr<Database> database = BERTH_TRY(open_sqlite(draft));
        return database->transact([&]() -> Result<> {
            BERTH_TRY(migrate(*database));
            return fill ? fill(*database) : Result<>{};
        });
    };
    ::unlink(draft.c_str());
    Result<> made = make();
    made = made ? rename_durably(draft, path) : fail(told_of(path, draft, made.error()), made.error().hint);
    ::unlink(draft.c_str());
    return made;
}

std::string told_of(std::string_view file, std::string_view stand_in, const Error& error) {
    std::string message = error.message;
    if (const std::size_t place = message.find(stand_in); place != std::string::npos)
        message.replace(place, stand_in.size(), file);
    return message;
}

Result<> check_format(const Database& database, std::int64_t format) {
    if (format <= std::ssize(migrations)) return {};
    return fail(fmt::format("{} has format {}, and Berth " BERTH_VERSION " reads up to {}", database.name(), format,
                            migrations.size()),
                "a later release of Berth wrote it; run that one");
}

Result<> copy_tables(Database& source, Database& target) {
    std::vector<Parameter> values;
    return source.inspect([&]() -> Result<> {
        for (const auto& [select, insert] : copies) {
            BERTH_TRY(source.each(select, {}, [&](const Row& row) {
                values.clear();
                for (int column = 0; column < row.size(); ++column) values.push_back(row.value(column));
                return target.send(insert, values, {}, nullptr);
            }));
        }
        return {};
    });
}

}  // namespace berth
