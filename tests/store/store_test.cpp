/// The same of both databases.

#include "api/job_file.h"
#include "store/registry.h"
#include "store/stores.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Job task(std::uint32_t id, std::uint32_t array, std::uint32_t index) {
    Job job = waiting(id);
    job.array = ArrayPart{JobId{array}, index};
    return job;
}

class StoreTest : public OnEachEngine {
protected:
    void submit(std::uint32_t id, const std::string& script) { must(store.commit(noon, submission_of(id, script))); }

    void retire(std::uint32_t id) {
        ASSERT_TRUE(store.commit(noon, {.jobs = {ended(waiting(id))}, .retired = {JobId{id}}}));
    }

    std::string script_of(std::uint32_t id) { return script_in(store, id); }

    std::vector<std::string> list(const std::vector<std::string>& refs, Time since = {}) {
        proto::JobFilter filter;
        for (const std::string& ref : refs) encode(parse_job_ref(ref).value(), *filter.add_jobs());
        const HistoryQuery query{JobFilter{filter}, since};
        std::vector<std::string> ids;
        for (Bookmark bookmark; !bookmark.is_at_end();) {
            const std::vector<Job> page = must(archive.next_page(query, bookmark));
            for (const Job& job : page) ids.push_back(display_id(job));
        }
        return ids;
    }

    std::int64_t count(Sql sql) const { return must(must(open_store(address))->number(sql)).value(); }
    std::int64_t contents() const { return count("SELECT count(*) FROM content_bytes"); }

    Store store = must(Store::open(address));
    Archive archive = must(Archive::open(address));
};
BERTH_ON_EACH_ENGINE(StoreTest);

TEST_P(StoreTest, AScriptIsStoredOnceAndGoesWithItsLastUser) {
    const std::string script{"#!/bin/sh\n\0\xff", 12};
    submit(1, script);
    submit(2, script);
    EXPECT_EQ(contents(), 2);

    retire(1);
    ASSERT_TRUE(store.sweep(noon + 1s));
    EXPECT_EQ(script_of(1), "");
    EXPECT_EQ(script_of(2), script);

    retire(2);
    ASSERT_TRUE(store.sweep(noon));
    EXPECT_EQ(script_of(2), script);
    ASSERT_TRUE(store.sweep(noon + 1s));
    EXPECT_EQ(contents(), 0);
}

TEST_P(StoreTest, AJobThatIsRequeuedAfterItsEndKeepsItsScript) {
    submit(1, "#!/bin/sh");
    retire(1);
    Job again = waiting(1);
    again.restarts = 1;
    ASSERT_TRUE(store.commit(noon, {.jobs = {again}}));

    ASSERT_TRUE(store.sweep(noon + 1h));
    EXPECT_EQ(script_of(1), "#!/bin/sh");

    ASSERT_TRUE(store.commit(noon + 2h, {.jobs = {ended(again, noon + 2h)}, .retired = {JobId{1}}}));
    ASSERT_TRUE(store.sweep(noon + 3h));
    EXPECT_EQ(contents(), 0);
}

TEST_P(StoreTest, AFailedCommitStoresNothing) {
    submit(1, "#!/bin/sh");
    const Changes clashing{.submissions = {{Receipt{JobId{2}}, Payload{"two"}}, {Receipt{JobId{1}}, Payload{"again"}}}};
    EXPECT_FALSE(store.commit(noon, clashing));
    EXPECT_EQ(script_of(2), "");

    submit(2, "#!/bin/bash");
    EXPECT_EQ(script_of(2), "#!/bin/bash");
}

TEST_P(StoreTest, HistoryComesBySubmissionAndEachJobOnce) {
    ASSERT_TRUE(
        store.commit(noon, {.jobs = {task(1, 1, 9), waiting(2), task(3, 1, 7), ended(task(4, 1, 8), noon + 1s)}}));

    EXPECT_THAT(list({}), ElementsAre("1_7", "1_8", "1_9", "2"));
    EXPECT_THAT(list({"2", "4", "1"}), ElementsAre("1_7", "1_8", "1_9", "2"));
    EXPECT_THAT(list({"3"}), ElementsAre("1_7"));
    EXPECT_THAT(list({"1_[7,9]"}), ElementsAre("1_7", "1_9"));
    EXPECT_THAT(list({}, noon + 2s), ElementsAre("1_7", "1_9", "2"));
}

TEST_P(StoreTest, ALongHistoryLosesNothingBetweenPages) {
    Changes changes;
    for (std::uint32_t id = 1; id <= 2500; ++id) changes.jobs.push_back(ended(task(id, 1, id)));
    ASSERT_TRUE(store.commit(noon, changes));

    EXPECT_EQ(list({}).size(), 2500);
    EXPECT_EQ(archive.recall({JobId{1}}, 0)->completed_tasks.to_string(), "1-2500");
}

TEST_P(StoreTest, ARecentJobIsFoundBehindManyOldOnes) {
    Changes changes{.jobs = {waiting(1)}};
    for (std::uint32_t id = 2; id < 25'000; ++id) changes.jobs.push_back(ended(waiting(id)));
    changes.jobs.push_back(ended(waiting(25'000), noon + 1h));
    ASSERT_TRUE(store.commit(noon, changes));

    EXPECT_THAT(list({}, noon + 1min), ElementsAre("1", "25000"));
}

TEST_P(StoreTest, APurgeTakesOldJobsButNoneOfAnUnfinishedArrayNorTheLast) {
    ASSERT_TRUE(store.commit(noon, {.jobs = {ended(waiting(1)), ended(waiting(2), noon + 1h), task(3, 3, 1),
                                             ended(task(4, 3, 0)), ended(waiting(5))},
                                    .steps = {{JobId{1}}}}));

    ASSERT_TRUE(store.purge(archive.expired(noon + 1min).value()));
    EXPECT_THAT(list({}), ElementsAre("2", "3_0", "3_1", "5"));
    EXPECT_EQ(archive.snapshot(noon)->last_job, JobId{5});
    EXPECT_EQ(count("SELECT count(*) FROM parts"), 6);
    EXPECT_EQ(count("SELECT count(*) FROM steps"), 0);
}

TEST_P(StoreTest, ArchivedJobsReadBackOnceEachWithTheirSteps) {
    Job job = ended(waiting(1));
    job.spec = pack(JobSpec{{.name = "old"}});
    job.run = berth::Run{noon};
    ASSERT_TRUE(store.commit(
        noon, {.jobs = {job, ended(waiting(2), noon + 1s), waiting(3)}, .steps = {{JobId{1}, 0, {.name = "solve"}}}}));
    const std::vector<Job> expired = archive.expired(noon + 1min).value();
    const ScratchFolder shelf;
    ASSERT_TRUE(write_job_file(shelf.path(), "m3", expired));
    ASSERT_TRUE(write_job_file(shelf.path(), "m3", std::span{expired}.last(1)));

    const HistoryQuery all{JobFilter{proto::JobFilter{}}};
    const std::vector<Job> jobs = read_job_files(shelf.path(), all).value();
    ASSERT_EQ(jobs.size(), 2);
    EXPECT_EQ(jobs[0].request().name, "old");
    EXPECT_EQ(jobs[0].run->steps.at(0).name, "solve");

    const std::string whole = read_file(shelf.path() + "/m3-2030-03-17-1.0.jobs", 1 << 20).value();
    const std::string cut = shelf.write("cut.jobs", whole.substr(0, whole.size() - 1));
    EXPECT_EQ(read_job_files(shelf.path(), all).error().message, cut + " is damaged");
    EXPECT_THAT(read_job_files(shelf.write("notes", "text"), all).error().message, HasSubstr("not an archive"));
}

TEST_P(StoreTest, OfTwoRecordsOfAJobInOneCommitTheLaterStays) {
    Job renamed = ended(waiting(1));
    renamed.spec = pack(JobSpec{{.name = "renamed"}});
    Changes changes = submission_of(1);
    changes.jobs.push_back(renamed);
    must(store.commit(noon, changes));

    EXPECT_EQ(must(archive.recall({JobId{1}}, 1)).jobs.at(0).request().name, "renamed");
}

TEST_P(StoreTest, ATaskThatIsChangedLeavesItsSiblingsAlone) {
    must(store.commit(noon, {.jobs = {task(1, 1, 0), task(2, 1, 1)}}));
    Job changed = task(2, 1, 1);
    changed.spec = pack(JobSpec{{.name = "other"}});
    must(store.commit(noon, {.jobs = {changed}, .revised = {changed.id}}));

    const std::vector<Job> jobs = must(archive.snapshot(noon)).jobs;
    EXPECT_EQ(jobs.at(0).request().name, "");
    EXPECT_EQ(jobs.at(1).request().name, "other");
}

TEST_P(StoreTest, SmallRecordsComeBackInTheOrderInWhichTheyWereMade) {
    must(store.commit(noon, {.reservations = {{"z", Reservation{.name = "z"}}}, .capacity = Capacity{noon}}));
    must(store.commit(noon, {.reservations = {{"a", Reservation{.name = "a"}}, {"b", Reservation{.name = "b"}}}}));
    must(store.commit(noon, {.reservations = {{"z", Reservation{.name = "z", .users = {"ada"}}}, {"b", std::nullopt}},
                             .capacity = Capacity{noon, {{"cpu", 4}}}}));

    const Snapshot snapshot = must(archive.snapshot(noon));
    ASSERT_EQ(snapshot.reservations.size(), 2);
    EXPECT_THAT(snapshot.reservations[0].users, ElementsAre("ada"));
    EXPECT_EQ(snapshot.reservations[1].name, "a");
    EXPECT_EQ(amount_of(snapshot.capacity.value().all, "cpu"), 4);
}

TEST_P(StoreTest, AKeyKeepsAllOfItsBits) {
    constexpr std::uint64_t key = 0xfedc'ba98'7654'3210;
    must(store.commit(noon, {.submissions = {{Receipt{JobId{1}, Uid{0xffff'fffe}, key, noon}, Payload{}}}}));

    const Receipt receipt = must(archive.snapshot(noon)).receipts.at(0);
    EXPECT_EQ(receipt.key, key);
    EXPECT_EQ(receipt.uid, Uid{0xffff'fffe});
}

TEST_P(StoreTest, AnInvitationWorksOnceAndARefusedRevocationChangesNothing) {
    Registry registry = must(Registry::open(address));
    must(registry.invite(noon, {{{"secret", "n1", Clearance::Host, noon + 1h}}}));
    const Badge badge = must(registry.redeem(noon, "secret", "n1", noon + 2h)).back().badge;
    EXPECT_THAT(failure_of(registry.redeem(noon, "secret", "n1", noon + 2h)), HasSubstr("has been used"));
    EXPECT_EQ(must(registry.extend(badge.member, noon + 1h)).at(0).badge.expires, noon + 2h);

    EXPECT_FALSE(registry.revoke(std::vector<std::string>{"n1", "stranger"}));
    EXPECT_FALSE(must(registry.members(noon)).at(0).is_revoked);
    EXPECT_TRUE(must(registry.revoke(std::vector<std::string>{"n1"})).at(0).is_revoked);
}

TEST_P(StoreTest, ALaterFormatIsRefused) {
    const std::unique_ptr<Database> database = must(open_store(address));
    must(database->transact([&] { return database->migrate({}, 999); }));

    EXPECT_THAT(failure_of(Store::open(address)), HasSubstr("format 999"));
}

}  // namespace
}  // namespace berth
