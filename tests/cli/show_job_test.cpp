#include <set>

#include <gmock/gmock.h>

#include "cli/fixtures.h"
#include "cli/show_job/report.h"
#include "cli/show_job/words.h"

namespace berth::cli::show_job {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

proto::LimitUse limit(LimitKind kind, const char* tres, std::int64_t value, std::optional<std::int64_t> used) {
    proto::LimitUse use;
    use.set_owner("QOS normal");
    use.set_name(std::string{info_of(kind).qos_name});
    use.set_kind(std::to_underlying(kind));
    use.set_tres(tres);
    use.set_limit(value);
    if (used) use.set_used(*used);
    return use;
}

TEST(ShowJob, HasWordsOfItsOwnForEveryReason) {
    const std::string unknown = reason_in_words(Reason{999});
    std::set<std::string> said{unknown};
    for (std::uint16_t number = 0; number < 2048; ++number) {
        const Reason reason{number};
        if (to_string(reason) == "?") continue;
        EXPECT_TRUE(said.insert(reason_in_words(reason)).second)
            << to_string(reason) << ": " << reason_in_words(reason);
    }
    EXPECT_GT(said.size(), 130);
}

TEST(ShowJob, SaysWhoseLimitHoldsAJobAndOnWhat) {
    using enum LimitKind;
    const auto words = [](LimitKind kind, const char* tres, LimitOwner owner) {
        return reason_in_words(reason_for({kind, tres}, owner));
    };
    EXPECT_EQ(words(MaxTresPerUser, "gres/gpu", LimitOwner::Qos),
              "it would exceed a QOS's limit on GPUs or other devices in use for each user");
    EXPECT_EQ(words(GrpJobs, "jobs", LimitOwner::Association), "it would exceed an account's limit on running jobs");
    EXPECT_EQ(words(MaxWall, "jobs", LimitOwner::Qos), "it would exceed a QOS's limit on time for one job");
    EXPECT_EQ(words(MinTres, "cpu", LimitOwner::Qos), "it is below a QOS's minimum of CPUs");
}

TEST(ShowJob, ListsJobsInOrderWithWhereOrWhy) {
    std::vector jobs{as_range(waiting_job(12, "-J sweep -p gpu -q irq --gres=gpu:V100:2 -t 90"), "3-9", 2),
                     started(waiting_job(9, "-J first -p main -q normal -t 10"), noon - 65s, "n1")};
    jobs[0].reason = Reason::StageIn;
    EXPECT_EQ(job_table(jobs, noon),
              R"(JOBID       NAME   PARTITION  QOS     CPU  MEM  GPU  TIME    LIMIT  STATE    WHERE, OR WHY
----------------------------------------------------------------------------------------------------------
9           first  main       normal    1   1G    0  1:05    10:00  RUNNING  on n1
12_[3-9%2]  sweep  gpu        irq       1   1G    2  0:00  1:30:00  WAITING  its files are being staged in
)");
}

TEST(ShowJob, SaysWhatATransferCopies) {
    Job job = started(waiting_job(5, "-J copy"), noon, "dtn1");
    JobSpec spec = *job.spec;
    spec.request.kind = JobKind::Transfer;
    job.spec = pack(spec);
    job.files = pack(JobFiles{.copies = {{"/my data", "far:/in"}, {"/b", "/c"}}});
    EXPECT_THAT(job_table({&job, 1}, noon), HasSubstr("on dtn1; it copies '/my data' to far:/in, and 1 more\n"));
    EXPECT_THAT(job_sheet(job, noon), ContainsRegex("Copies +'/my data' to far:/in\nCopies +/b to /c\n"));
}

TEST(ShowJob, AJobsNameStaysTextAndKeepsToItsColumn) {
    Job job = waiting_job(5, "");
    JobSpec spec = *job.spec;
    spec.request.name = "a\n\x1b[2J" + std::string(100, 'x');
    job.spec = pack(spec);
    EXPECT_THAT(job_table({&job, 1}, noon), HasSubstr(" a??[2Jxxxxxxxxxxxxxxxxx+ "));
    EXPECT_THAT(job_sheet(job, noon), AllOf(HasSubstr(" a??[2Jxx"), Not(HasSubstr("\x1b"))));
}

TEST(ShowJob, GivesEachLimitInItsOwnUnit) {
    using enum LimitKind;
    std::vector limits{limit(MaxTresPerUser, "mem", 65536, 1536), limit(MaxTresPerUser, "gres/gpu:v100", 4, 1),
                       limit(MaxWall, "jobs", 2880, std::nullopt), limit(GrpTresMins, "cpu", 6000, std::nullopt),
                       limit(MaxJobs, "jobs", 1, 0)};
    limits.back().set_kind(200);
    EXPECT_EQ(limit_table(limits), R"(FOR         LIMIT ON                 USED       LIMIT  SETTING
----------------------------------------------------------------------------
QOS normal  memory in use           1.50G         64G  MaxTRESPerUser
QOS normal  v100 GPUs in use            1           4  MaxTRESPerUser
QOS normal  time for one job            -  2-00:00:00  MaxWallDurationPerJob
QOS normal  minutes of CPUs used  private        6000  GrpTRESMins
)");
}

}  // namespace
}  // namespace berth::cli::show_job
