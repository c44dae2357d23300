#include "store/store.h"

#include <gmock/gmock.h>

#include "api/convert.h"
#include "api/job_file.h"
#include "store/archive.h"
#include "store/schema.h"
#include "support/scratch_folder.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr Time noon{1'900'000'000s};

Job waiting(std::uint32_t id) {
    return {.id = JobId{id}, .spec = pack(JobSpec{}), .files = pack(JobFiles{}), .submitted = noon};
}

Job ended(Job job, Time time = noon) {
    job.state = JobState::Completed;
    job.ending = Ending{time};
    return job;
}

Job task(std::uint32_t id, std::uint32_t array, std::uint32_t index) {
    Job job = waiting(id);
    job.array = ArrayPart{JobId{array}, index};
    return job;
}

class StoreTest : public testing::Test {
protected:
    void submit(std::uint32_t id, const std::string& script) {
        ASSERT_TRUE(
            store.commit(noon, {.submissions = {{Receipt{JobId{id}}, Payload{script, "A=b"}}}, .jobs = {waiting(id)}}));
    }

    void retire(std::uint32_t id) {
        ASSERT_TRUE(store.commit(noon, {.jobs = {ended(waiting(id))}, .retired = {JobId{id}}}));
    }

    std::string script_of(std::uint32_t id) {
        proto::Payload payload;
        EXPECT_TRUE(store.read_payload(JobId{id}, payload));
        return payload.script();
    }

    std::vector<std::string> list(const std::vector<std::string>& refs, Time since = {}) {
        proto::JobFilter filter;
        for (const std::string& ref : refs) encode(parse_job_ref(ref).value(), *filter.add_jobs());
        const HistoryQuery query{JobFilter{filter}, since};
        std::vector<std::string> ids;
        for (Bookmark bookmark; !bookmark.is_at_end();) {
            const std::vector<Job> page = archive.next_page(query, bookmark).value();
            for (const Job& job : page) ids.push_back(display_id(job));
        }
        return ids;
    }

    std::int64_t contents() {
        return open_store(folder.path())->number("SELECT count(*) FROM content_bytes").value().value();
    }

    ScratchFolder folder;
    Store store = Store::open(folder.path()).value();
    Archive archive = Archive::open(folder.path()).value();
};

TEST_F(StoreTest, AScriptIsStoredOnceAndGoesWithItsLastUser) {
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

TEST_F(StoreTest, AJobThatIsRequeuedAfterItsEndKeepsItsScript) {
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

TEST_F(StoreTest, AFailedCommitStoresNothing) {
    submit(1, "#!/bin/sh");
    const Changes clashing{.submissions = {{Receipt{JobId{2}}, Payload{"two"}}, {Receipt{JobId{1}}, Payload{"again"}}}};
    EXPECT_FALSE(store.commit(noon, clashing));
    EXPECT_EQ(script_of(2), "");

    submit(2, "#!/bin/bash");
    EXPECT_EQ(script_of(2), "#!/bin/bash");
}

TEST_F(StoreTest, HistoryComesBySubmissionAndEachJobOnce) {
    ASSERT_TRUE(
        store.commit(noon, {.jobs = {task(1, 1, 9), waiting(2), task(3, 1, 7), ended(task(4, 1, 8), noon + 1s)}}));

    EXPECT_THAT(list({}), ElementsAre("1_7", "1_8", "1_9", "2"));
    EXPECT_THAT(list({"2", "4", "1"}), ElementsAre("1_7", "1_8", "1_9", "2"));
    EXPECT_THAT(list({"3"}), ElementsAre("1_7"));
    EXPECT_THAT(list({"1_[7,9]"}), ElementsAre("1_7", "1_9"));
    EXPECT_THAT(list({}, noon + 2s), ElementsAre("1_7", "1_9", "2"));
}

TEST_F(StoreTest, ALongHistoryLosesNothingBetweenPages) {
    Changes changes;
    for (std::uint32_t id = 1; id <= 2500; ++id) changes.jobs.push_back(ended(task(id, 1, id)));
    ASSERT_TRUE(store.commit(noon, changes));

    EXPECT_EQ(list({}).size(), 2500);
    EXPECT_EQ(archive.recall({JobId{1}}, 0)->completed_tasks.to_string(), "1-2500");
}

TEST_F(StoreTest, ARecentJobIsFoundBehindManyOldOnes) {
    Changes changes{.jobs = {waiting(1)}};
    for (std::uint32_t id = 2; id < 25'000; ++id) changes.jobs.push_back(ended(waiting(id)));
    changes.jobs.push_back(ended(waiting(25'000), noon + 1h));
    ASSERT_TRUE(store.commit(noon, changes));

    EXPECT_THAT(list({}, noon + 1min), ElementsAre("1", "25000"));
}

TEST_F(StoreTest, APurgeTakesOldJobsButNoneOfAnUnfinishedArrayNorTheLast) {
    ASSERT_TRUE(store.commit(noon, {.jobs = {ended(waiting(1)), ended(waiting(2), noon + 1h), task(3, 3, 1),
                                             ended(task(4, 3, 0)), ended(waiting(5))},
                                    .steps = {{JobId{1}}}}));

    ASSERT_TRUE(store.purge(archive.expired(noon + 1min).value()));
    EXPECT_THAT(list({}), ElementsAre("2", "3_0", "3_1", "5"));
    EXPECT_EQ(archive.snapshot(noon)->last_job, JobId{5});
    EXPECT_EQ(open_store(folder.path())->number("SELECT count(*) FROM parts").value(), 6);
    EXPECT_EQ(open_store(folder.path())->number("SELECT count(*) FROM steps").value(), 0);
}

TEST_F(StoreTest, ArchivedJobsReadBackOnceEachWithTheirSteps) {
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

TEST(Store, ALaterFormatIsRefused) {
    const ScratchFolder folder;
    ASSERT_TRUE(open_store(folder.path())->run("PRAGMA user_version = 999"));

    EXPECT_THAT(Store::open(folder.path()).error().message, HasSubstr("format 999"));
}

TEST(Store, AFileThatIsNoDatabaseIsLeftAlone) {
    const ScratchFolder folder;
    const std::string rubbish(8192, 'x');
    const std::string path = folder.write("berth.db", rubbish);

    EXPECT_THAT(Store::open(folder.path()).error().message, HasSubstr("not a database"));
    EXPECT_EQ(read_file(path, rubbish.size()), rubbish);
}

}  // namespace
}  // namespace berth
