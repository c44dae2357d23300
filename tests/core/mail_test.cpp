#include <fmt/format.h>

#include "support/job_matchers.h"
#include "support/test_cluster.h"

namespace berth {
namespace {

using testing::ElementsAre;

constexpr std::string_view site = "MailDomain=example.org\nNodeName=n1 CPUs=2";

std::vector<std::string> subjects(TestCluster& cluster) {
    std::vector<std::string> all;
    for (const Mail& mail : std::exchange(cluster.mails, {})) all.push_back(mail.subject);
    return all;
}

TEST(Mail, ItTellsOfWhatWasAskedFor) {
    TestCluster cluster{site};
    const JobId job = cluster.submit("-J fit --mail-type=ALL");
    cluster.submit("--mail-type=FAIL");
    cluster.pass(65s);
    cluster.end(JobId{2});
    ASSERT_TRUE(cluster.act("1", &proto::ActOnJobs::mutable_requeue));
    cluster.end(job);
    cluster.end(job, 3);

    EXPECT_EQ(cluster.mails.at(0).recipient, "alice@example.org");
    EXPECT_THAT(cluster.mails.back().environment,
                testing::IsSupersetOf({"SLURM_JOB_STATE=FAILED", "SLURM_JOB_EXIT_CODE2=3:0"}));
    EXPECT_THAT(subjects(cluster),
                ElementsAre("Slurm Job_id=1 Name=fit Began, Queued time 00:00:00",
                            "Slurm Job_id=1 Name=fit Requeued, Run time 00:01:05",
                            "Slurm Job_id=1 Name=fit Began, Queued time 00:00:00",
                            "Slurm Job_id=1 Name=fit Failed, Run time 00:00:00, FAILED, ExitCode 3"));
}

TEST(Mail, AnArrayGetsTwoUnlessItAsksForEachTasks) {
    TestCluster cluster{site};
    cluster.submit("-J a --array=1-3 --mail-type=ALL");
    for (std::size_t task = 0; task < 3; ++task) cluster.end(cluster.agent().launches.at(task), task);
    EXPECT_THAT(subjects(cluster),
                ElementsAre("Slurm Array Summary Job_id=1_* (1) Name=a Began",
                            "Slurm Array Summary Job_id=1_* (1) Name=a Failed, Mixed, ExitCode [0-2]"));

    cluster.end(cluster.submit("-J a --array=7 --mail-type=END,ARRAY_TASKS"));
    EXPECT_THAT(subjects(cluster),
                ElementsAre("Slurm Array Task Job_id=4_7 (4) Name=a Ended, Run time 00:00:00, COMPLETED, ExitCode 0"));
}

TEST(Mail, EachReminderComesOnceWhateverRestarts) {
    TestCluster cluster{site};
    cluster.submit("-J slow -t 100 --mail-type=TIME_LIMIT_50,TIME_LIMIT_90");
    for (int minutes = 0; minutes < 100; minutes += 10) {
        cluster.pass(10min);
        cluster.restart();
    }
    EXPECT_THAT(subjects(cluster),
                ElementsAre("Slurm Job_id=1 Name=slow Reached 50% of time limit, Run time 00:50:00",
                            "Slurm Job_id=1 Name=slow Reached 90% of time limit, Run time 01:30:00"));
}

TEST(Mail, ADependencyThatFailsIsToldOnce) {
    TestCluster cluster{site};
    cluster.submit("");
    cluster.submit("-J next -d afterok:1 --mail-type=INVALID_DEPEND");
    cluster.end(JobId{1}, 1);
    cluster.restart();
    EXPECT_THAT(subjects(cluster), ElementsAre("Slurm Job_id=2 Name=next Invalid dependency"));
}

TEST(Mail, AUsersTextIsNeitherAnOptionACommandAFileNorAHeader) {
    for (const char* const address : {"-oQ/tmp/x", "|id", "/etc/passwd", "a@b,|id", "a@b\nBcc: c@d", "+inbox", "a b"}) {
        TestCluster cluster{site};
        proto::Request request = cluster.submission("--mail-type=BEGIN");
        proto::JobRequest& job = *request.mutable_submit()->mutable_submission()->mutable_request();
        job.set_mail_user(address);
        job.set_name("x\nBcc: e@f");
        EXPECT_EQ(cluster.ask(request)->accepted().warnings_size(), 1);

        EXPECT_EQ(cluster.mails.at(0).recipient, "alice@example.org") << address;
        EXPECT_THAT(cluster.mails.at(0).environment, testing::Contains("SLURM_JOB_NAME=x?Bcc: e@f"));
        EXPECT_THAT(subjects(cluster), ElementsAre(testing::HasSubstr("Name=x?Bcc: e@f Began")));
    }
}

}  // namespace
}  // namespace berth
