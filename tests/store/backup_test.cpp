#include "store/backup.h"

#include <sqlite3.h>

#include "model/directory.h"
#include "store/registry.h"
#include "store/stores.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// `make` there made each with the commands of its release.
const std::string formats = BERTH_SOURCE_DIR "/tests/store/formats/";

using Rows = std::vector<std::vector<std::string>>;

Rows rows_of(const std::string& file, const std::string& query) {
    sqlite3* connection = nullptr;
    sqlite3_stmt* statement = nullptr;
    sqlite3_open_v2(file.c_str(), &connection, SQLITE_OPEN_READONLY, nullptr);
    EXPECT_EQ(sqlite3_prepare_v2(connection, query.c_str(), -1, &statement, nullptr), SQLITE_OK);
    Rows rows;
    while (sqlite3_step(statement) == SQLITE_ROW) {
        rows.emplace_back();
        for (int column = 0; column < sqlite3_column_count(statement); ++column) {
            const auto* const bytes = static_cast<const char*>(sqlite3_column_blob(statement, column));
            rows.back().emplace_back(std::string_view(bytes, sqlite3_column_bytes(statement, column)));
        }
    }
    sqlite3_finalize(statement);
    sqlite3_close(connection);
    return rows;
}

class BackupTest : public OnEachEngine {
protected:
    const std::string file = folder.path() + "/backup";
};
BERTH_ON_EACH_ENGINE(BackupTest);

TEST_P(BackupTest, AStoreOfTheFirstFormatOpensWhole) {
    must(restore(address, formats + "1.db"));
    Store store = must(Store::open(address));
    Archive archive = must(Archive::open(address));
    const Snapshot snapshot = must(archive.snapshot(noon));

    std::vector<std::string> unfinished;
    unfinished.reserve(snapshot.jobs.size());
    for (const Job& job : snapshot.jobs) unfinished.push_back(display_id(job) + ' ' + job.request().name);
    EXPECT_THAT(unfinished, ElementsAre("2 running", "3 held", "4_[1-5%2] after"));
    EXPECT_EQ(snapshot.jobs.at(0).run->node_list, "c1");
    EXPECT_THAT(script_in(store, 3), HasSubstr("echo held"));
    EXPECT_EQ(snapshot.reservations.at(0).name, "class");
    EXPECT_EQ(snapshot.nodes.at("c2").reason, "fan");
    EXPECT_NE(Directory{snapshot.accounts}.find({"physics", "alice"}), nullptr);

    Bookmark bookmark;
    const Job first =
        must(archive.next_page({.filter = JobFilter{proto::JobFilter{}}, .projection = {.steps = true}}, bookmark))
            .at(0);
    EXPECT_EQ(first.ending->exit.code, 3);
    EXPECT_EQ(first.run->steps.at(0).name, "hostname");

    Registry registry = must(Registry::open(address));
    EXPECT_TRUE(must(registry.authority()));
    EXPECT_EQ(must(registry.members(Time{})).size(), 4);
}

TEST_P(BackupTest, EveryRowOfEveryTableComesBack) {
    must(restore(address, formats + "1.db"));
    must(back_up(address, file));

    const Rows tables = rows_of(file, "SELECT name FROM sqlite_schema WHERE type = 'table'");
    ASSERT_FALSE(tables.empty());
    for (const auto& table : tables) {
        const Rows rows = rows_of(file, "SELECT * FROM " + table[0]);
        EXPECT_TRUE(!rows.empty() && rows == rows_of(formats + "1.db", "SELECT * FROM " + table[0])) << table[0];
    }
    EXPECT_EQ(std::filesystem::status(file).permissions(), std::filesystem::perms{0600});
}

TEST_P(BackupTest, ABackupOverwritesNothingAndMakesNoStore) {
    EXPECT_THAT(failure_of(back_up(address, file)), HasSubstr("there is no store"));
    must(Store::open(address));
    EXPECT_THAT(failure_of(back_up(address, folder.write("notes", "mine"))), HasSubstr("exists"));
    EXPECT_THAT(failure_of(back_up(address, folder.path() + "/absent/backup")),
                HasSubstr("/absent/backup: No such file"));
}

TEST_P(BackupTest, WhatIsNoBackupChangesNothing) {
    EXPECT_THAT(failure_of(restore(address, folder.write("notes", std::string(4096, 'x')))),
                HasSubstr("notes: file is not a database"));
    EXPECT_THAT(failure_of(restore(address, file)), HasSubstr("No such file"));
    EXPECT_THAT(must(must(Archive::open(address)).snapshot(noon)).jobs, IsEmpty());
}

TEST(Restore, AnEarlierFileIsKeptThoughItIsDamaged) {
    const ScratchFolder folder;
    folder.write("berth.db", "damaged");
    const std::optional<std::string> earlier = must(restore(StoreAddress::in(folder.path()), formats + "1.db"));
    EXPECT_EQ(read_file(earlier.value(), 100), "damaged");
}

TEST(Restore, ADatabaseInUseIsRefused) {
    const ScratchFolder folder;
    const StoreAddress address = StoreAddress::in(folder.path(), new_database());
    must(restore(address, formats + "1.db"));
    EXPECT_THAT(failure_of(restore(address, formats + "1.db")), HasSubstr("has a cluster's store already"));
}

TEST(Restore, AMoveTakesWhatACrashLeftInTheLog) {
    const ScratchFolder live;
    const ScratchFolder crashed;
    Store store = must(Store::open(StoreAddress::in(live.path())));
    must(store.commit(noon, submission_of(1, "last")));
    std::filesystem::copy(live.path(), crashed.path());

    const StoreAddress address = StoreAddress::in(crashed.path(), new_database());
    EXPECT_THAT(failure_of(check_nothing_left_behind(address)), HasSubstr("`berth migrate`"));
    must(restore(address, address.file));
    EXPECT_TRUE(check_nothing_left_behind(address));
    Store moved = must(Store::open(address));
    EXPECT_EQ(script_in(moved, 1), "last");
}

}  // namespace
}  // namespace berth
