#include "config/site_text.h"
#include "support/scratch_folder.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Rules : public testing::Test, public ScratchFolder {
protected:
    Result<RunnableSite> load(std::string_view slurm_conf) const { return load_site(write("slurm.conf", slurm_conf)); }
    Containment containment(std::string_view slurm_conf) const {
        return load(slurm_conf).value().site.rules.containment;
    }
};

TEST_F(Rules, NameTheSitesPrograms) {
    const RunnableSite loaded = load(R"(
        Prolog=/etc/prolog.d/* Epilog=/bin/e PrologEpilogTimeout=45 TaskProlog=/bin/tp TaskEpilog=/bin/te
        HealthCheckProgram=/usr/sbin/nhc HealthCheckInterval=03600 HealthCheckNodeState=ALLOC,MIXED
        TaskPlugin=task/affinity,cgroup JobAcctGatherFrequency=energy=0,task=10)")
                                    .value();
    const NodeRules& rules = loaded.site.rules;
    EXPECT_THAT((std::vector{rules.prolog, rules.epilog, rules.task_prolog, rules.task_epilog, rules.health_check}),
                ElementsAre("/etc/prolog.d/*", "/bin/e", "/bin/tp", "/bin/te", "/usr/sbin/nhc"));
    EXPECT_THAT((std::vector{rules.program_timeout, rules.health_interval, rules.sample_interval}),
                ElementsAre(45s, 1h, 10s));
    EXPECT_EQ(rules.health_scope, HealthScope::Busy);
    EXPECT_TRUE(rules.bind_tasks);
    EXPECT_THAT(loaded.warnings, IsEmpty());
    EXPECT_THAT(failure_of(load("Prolog=prolog.sh")), HasSubstr("slurm.conf:1: Prolog: \"prolog.sh\" is not an abs"));
}

TEST_F(Rules, SayHowHostsFindEachOther) {
    const RunnableSite loaded = load(
                                    "SlurmctldHost=head(10.0.0.1)\nSlurmctldHost=spare\nSlurmctldPort=7000-7003\n"
                                    "SlurmdPort=7100 SlurmdTimeout=20 ReturnToService=2")
                                    .value();
    EXPECT_EQ(loaded.site.controller_address, "10.0.0.1");
    EXPECT_EQ(loaded.site.controller_port, 7000);
    EXPECT_EQ(loaded.site.agent_port, 7100);
    EXPECT_EQ(loaded.site.node_timeout, 20s);
    EXPECT_EQ(loaded.site.return_to_service, ReturnToService::AfterReboot);
    EXPECT_THAT(loaded.warnings, ElementsAre(HasSubstr("slurm.conf:2: SlurmctldHost is unsupported")));
    EXPECT_EQ(site_of("ControlAddr=10.0.0.2\nControlMachine=head").controller_address, "10.0.0.2");
    EXPECT_THAT(failure_of(load("SlurmdPort=70000")), HasSubstr("from 1 to 65535"));
}

TEST_F(Rules, GiveSrunItsDefaults) {
    const Site site = site_of("MpiDefault=pmix_v4 KillOnBadExit=1 WaitTime=9 MaxStepCount=5");
    EXPECT_EQ(site.step_defaults.mpi, "pmix");
    EXPECT_TRUE(site.step_defaults.kill_on_bad_exit);
    EXPECT_EQ(site.step_defaults.wait_time, 9s);
    EXPECT_EQ(site.max_step_count, 5);
    EXPECT_THAT(load("MpiDefault=pmi2").value().warnings, ElementsAre(HasSubstr("not pmi2")));
}

TEST_F(Rules, CgroupConfDecidesWhatIsContained) {
    EXPECT_FALSE(containment("TaskPlugin=task/cgroup").memory);

    write("cgroup.conf", "ConstrainCores=yes\nConstrainRAMSpace=yes\nAllowedRAMSpace=101.5\nCgroupAutomount=yes");
    const Containment held = containment("TaskPlugin=task/cgroup");
    EXPECT_TRUE(held.cores && held.memory);
    EXPECT_FALSE(held.devices || held.swap);
    EXPECT_EQ(held.memory_percent, 102);
    EXPECT_TRUE(containment("ClusterName=without-a-plugin").cores);

    write("cgroup.conf", "ConstrainSwapSpace=yes\nAllowedRAMSpace=50");
    EXPECT_TRUE(containment("TaskPlugin=task/cgroup").memory);
    EXPECT_EQ(containment("TaskPlugin=task/cgroup").memory_percent, 100);
}

TEST_F(Rules, CgroupConfThatTheTaskPluginIgnoresIsRemarkedOn) {
    write("cgroup.conf", "ConstrainCores=yes");
    const RunnableSite loaded = load("TaskPlugin=task/affinity").value();
    EXPECT_FALSE(loaded.site.rules.containment.cores);
    EXPECT_THAT(loaded.warnings, ElementsAre(HasSubstr("cgroup.conf:1: jobs are not contained")));
}

TEST_F(Rules, DeviceFilesGoToTheirTypesInTurn) {
    write("gres.conf",
          "AutoDetect=nvml\nName=gpu Type=b File=/dev/nvidia2\nName=gpu File=/dev/nvidia[0-1,3]\n"
          "Name=fpga MultipleFiles=/dev/card0,/dev/render0");
    const RunnableSite loaded = load("NodeName=n Gres=gpu:a:2,gpu:b:2,fpga:1").value();
    const std::vector<NodeGres>& gres = node_of(loaded.site, "n").gres;
    EXPECT_THAT(gres[0].files, ElementsAre("/dev/nvidia0", "/dev/nvidia1"));
    EXPECT_THAT(gres[1].files, ElementsAre("/dev/nvidia2", "/dev/nvidia3"));
    EXPECT_THAT(gres[2].files, ElementsAre("/dev/card0,/dev/render0"));
    EXPECT_THAT(loaded.warnings, IsEmpty());
}

TEST_F(Rules, RequiredPathsAddUp) {
    write("berth.conf", "RequiredPaths=/home,/scratch\nRequiredPaths=/apps,/home\nCertificateLifetime=7-0");
    const RunnableSite loaded = load("ClusterName=c").value();
    EXPECT_THAT(loaded.site.rules.required_paths, ElementsAre("/home", "/scratch", "/apps"));
    EXPECT_EQ(loaded.headquarters.certificate_lifetime, std::chrono::days{7});
    write("berth.conf", "RequiredPaths=home");
    EXPECT_THAT(failure_of(load("ClusterName=c")), HasSubstr("berth.conf:1: RequiredPaths"));
}

}  // namespace
}  // namespace berth
