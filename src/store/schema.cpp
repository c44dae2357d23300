#include "store/schema.h"

#include <array>

#include <fmt/format.h>

namespace berth {
namespace {

/// Each takes a store from the format of its place in the list to the next. One that has been
/// released never changes. A column named `record` holds a message of proto/.
constexpr auto migrations = std::to_array<const char*>({R"(
-- Every attempt at every job, kept until it is purged. Jobs start and end in no order, so whatever an end
-- changes in place costs a page. It changes only its own row: all else is appended, and tidied later.
CREATE TABLE jobs (
    attempt    INTEGER PRIMARY KEY,
    submission INTEGER NOT NULL,
    task       INTEGER NOT NULL,
    ended      INTEGER,
    spec       INTEGER NOT NULL,
    files      INTEGER NOT NULL,
    record     BLOB NOT NULL
) STRICT;
CREATE INDEX jobs_in_order ON jobs (submission, task);
CREATE INDEX jobs_by_end ON jobs (ended, submission) WHERE ended IS NOT NULL;

-- The submissions that have an unfinished job, and those that lately had.
CREATE TABLE open_submissions (
    id INTEGER PRIMARY KEY
) STRICT;

-- The submissions whose last jobs ended at one time, until that is a while ago.
CREATE TABLE retirements (
    id          INTEGER PRIMARY KEY,
    time        INTEGER NOT NULL,
    submissions BLOB NOT NULL  -- Ids in decimal, with commas between.
) STRICT;
CREATE INDEX retirements_by_time ON retirements (time);

-- Their steps, kept for as long.
CREATE TABLE steps (
    attempt INTEGER NOT NULL,
    id      INTEGER NOT NULL,
    record  BLOB NOT NULL,
    PRIMARY KEY (attempt, id)
) STRICT, WITHOUT ROWID;

-- Jobs' specs and files, which the jobs of a submission share.
CREATE TABLE parts (
    id     INTEGER PRIMARY KEY,
    record BLOB NOT NULL
) STRICT;

-- Kept until a while after the submission's last job has ended.
CREATE TABLE submissions (
    id          INTEGER PRIMARY KEY,
    uid         INTEGER NOT NULL,
    key         INTEGER NOT NULL,
    time        INTEGER NOT NULL,
    script      INTEGER NOT NULL,
    environment INTEGER NOT NULL,
    record      BLOB NOT NULL  -- The rest of the payload.
) STRICT;

-- Scripts and environments, each once. The bytes are apart so that counting a use does not rewrite them.
CREATE TABLE contents (
    id     INTEGER PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    uses   INTEGER NOT NULL
) STRICT;
CREATE TABLE content_bytes (
    id    INTEGER PRIMARY KEY,
    bytes BLOB NOT NULL
) STRICT;

-- The hosts that have joined, until a while after the last certificate of a revoked one has expired.
CREATE TABLE members (
    id         INTEGER PRIMARY KEY,
    host       BLOB NOT NULL,
    clearance  INTEGER NOT NULL,
    expires    INTEGER NOT NULL,
    is_revoked INTEGER NOT NULL
) STRICT;
CREATE INDEX members_by_host ON members (host);

-- The tokens that admins have given out, by the SHA-256 of their secrets.
CREATE TABLE invitations (
    digest    BLOB PRIMARY KEY,
    host      BLOB NOT NULL,
    clearance INTEGER NOT NULL,
    expires   INTEGER NOT NULL,
    is_used   INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- What the cluster had, from each moment at which that changed.
CREATE TABLE capacities (
    since  INTEGER PRIMARY KEY,
    record BLOB NOT NULL
) STRICT;

-- The small things, which are read only at the start.
CREATE TABLE records (
    kind   INTEGER NOT NULL,
    name   BLOB NOT NULL,
    record BLOB NOT NULL,
    UNIQUE (kind, name)
) STRICT;
)"});

}  // namespace

Result<Database> open_store(const std::string& folder) {
    const std::string path = folder + "/berth.db";
    Database database = BERTH_TRY(Database::open(path));
    const std::int64_t format = BERTH_TRY(database.number("PRAGMA user_version")).value_or(0);
    if (std::cmp_greater(format, migrations.size())) {
        return fail(fmt::format("{} has format {}, and Berth " BERTH_VERSION " reads up to {}", path, format,
                                migrations.size()),
                    "a later release of Berth wrote it; run that one");
    }
    BERTH_TRY(database.run_script("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY"));
    for (std::size_t step = format; step < migrations.size(); ++step) {
        BERTH_TRY(database.transact([&] {
            return database.run_script(fmt::format("{} PRAGMA user_version = {}", migrations[step], step + 1));
        }));
    }
    return database;
}

}  // namespace berth
