#include "config/site_text.h"
#include "model/discipline.h"
#include "support/scratch_folder.h"

namespace berth {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class BerthConf : public testing::Test, public ScratchFolder {
protected:
    Result<RunnableSite> load(std::string_view berth_conf) const {
        write("berth.conf", berth_conf);
        write("topology.conf", "SwitchName=s Nodes=n[1-2]");
        return load_site(write("slurm.conf", R"(
            TopologyPlugin=topology/tree
            NodeName=a1 CPUs=4 RealMemory=2000 NodeHostname=alias
            NodeName=n[1-2] CPUs=4 RealMemory=8000
            PartitionName=main Nodes=ALL Default=YES)"));
    }
};

TEST_F(BerthConf, TheStoreIsAFileOrAUrlWithoutAPassword) {
    EXPECT_EQ(load("Store=SQLite").value().headquarters.store_url, "");
    EXPECT_EQ(load("Store=postgresql://berth@db:5432/m3?sslmode=require").value().headquarters.store_url,
              "postgresql://berth@db:5432/m3?sslmode=require");
    EXPECT_THAT(failure_of(load("Store=mysql://db")), HasSubstr("neither sqlite nor a URL"));
    for (const char* const line : {"Store=postgresql://berth:hush@db/m3", "Store=postgres://berth:hush?@db/m3",
                                   "Store=postgres://db/m3?password=hush"})
        EXPECT_THAT(failure_of(load(line)), AllOf(HasSubstr(".pgpass"), testing::Not(HasSubstr("hush"))));
}

TEST_F(BerthConf, StandbysCountOnlyWithASharedStore) {
    const auto addresses = [&](const std::string& lines) {
        std::vector<std::string> found;
        const auto loaded = load_site(write("slurm.conf", lines + "\nNodeName=n1\nPartitionName=main Nodes=ALL"));
        for (const ControllerHost& host : loaded.value().headquarters.controllers)
            found.push_back(host.name + ' ' + host.address);
        return found;
    };
    const std::string two = "SlurmctldHost=a.example.org\nSlurmctldHost=b(10.0.0.2)";
    EXPECT_THAT(addresses(two), ElementsAre("a a.example.org"));
    write("berth.conf", "Store=postgresql://db/m3");
    EXPECT_THAT(addresses(two), ElementsAre("a a.example.org", "b 10.0.0.2"));
    EXPECT_THAT(addresses("BackupAddr=10.0.0.2\nBackupController=b\nControlMachine=a\nControlAddr=10.0.0.1"),
                ElementsAre("a 10.0.0.1", "b 10.0.0.2"));
}

TEST_F(BerthConf, EachPolicyIsASettingOfThePlanner) {
    EXPECT_EQ(discipline_of(load("").value().site), Discipline::Backfill);
    for (std::uint8_t place = 0; const std::string_view name : discipline_names)
        EXPECT_EQ(discipline_of(load("Policy=" + std::string{name}).value().site), Discipline{place++});
    EXPECT_EQ(load("ReservationDepth=4\nPolicy=responsive").value().site.reservation_depth, 4);
    EXPECT_THAT(load("Policy=quick").error().message, HasSubstr("responsive"));
    EXPECT_THAT(load("PriorityWeightQuickness=5").value().warnings, Contains(HasSubstr("does nothing without")));
}

TEST_F(BerthConf, HistoryIsPurgedOnlyAtAnAgeWithAUnit) {
    EXPECT_EQ(load("").value().site.purge_after, std::nullopt);
    EXPECT_EQ(load("PurgeJobAfter=90days").value().site.purge_after, std::chrono::days{90});
    EXPECT_EQ(load("PurgeJobAfter=1Month").value().site.purge_after, std::chrono::days{31});
    for (const std::string age : {"90", "0days", "days", "-1days", "1.5days"})
        EXPECT_THAT(load("PurgeJobAfter=" + age).error().message, HasSubstr("is not an age"));
    EXPECT_THAT(load("ArchiveDir=/a").value().warnings, Contains(HasSubstr("does nothing without PurgeJobAfter")));
}

TEST_F(BerthConf, TheGuardIsOffUnlessItIsSwitchedOn) {
    EXPECT_EQ(load("LoginNodes=login1").value().site.guard.mode, GuardMode::Off);
    EXPECT_THAT(load("LoginNodes=login1\nGuardCpus=2").value().warnings,
                Contains(HasSubstr("berth.conf:2: GuardCpus does nothing without Guard")));
}

TEST_F(BerthConf, EachOfTheGuardsSettingsIsRead) {
    const Site site = load(R"(
        LoginNodes=login[1-2].example.org LoginNodes=portal
        Guard=Watch GuardCpus=0.5 GuardMemory=8G GuardWindow=2:30 GuardReserve=1G GuardStrikes=0
        GuardOffenceLifetime=7-0 GuardExemptGroups=staff,ops GuardExemptPrograms=/usr/bin/gcc GuardMinUid=500)")
                          .value()
                          .site;
    EXPECT_THAT(site.login_hosts, ElementsAre("login1", "login2", "portal"));
    EXPECT_EQ(site.guard, (GuardRules{GuardMode::Watch,
                                      0.5,
                                      Mebibytes{8192},
                                      150s,
                                      Mebibytes{1024},
                                      0,
                                      std::chrono::days{7},
                                      {"staff", "ops"},
                                      {"/usr/bin/gcc"},
                                      500}));
}

TEST_F(BerthConf, ABadValueIsRefusedWithItsCause) {
    for (const auto& [line, cause] : std::initializer_list<std::pair<const char*, const char*>>{
             {"Guard=enforce", "no host to guard"},
             {"Guard=yes", "not one of off, watch, enforce"},
             {"GuardCpus=nan", "not a number of cores"},
             {"GuardMemory=0", "above zero"},
             {"GuardWindow=UNLIMITED", "not a time from 1 second"},
             {"GuardStrikes=1", "the first strike is a warning"},
             {"GuardExemptPrograms=gcc", "not an absolute path"},
             {"GuardMinUid=0", "from 1 to"},
             {"AdminGroup=a,b", "not one name"},
             {"StatusFile=/etc/motd.d/", "is a folder"},
             {"PortalListen=443", "not an address and a port"},
             {"PortalListen=0.0.0.0:443", "serves only TLS"},
             {"PortalKey=k", "go together"},
             {"PortalCertificate=c PortalKey=k", "needs PortalUrl"},
             {"PortalUrl=http://a", "not https://HOST"},
             {"PortalProxySocket=/s PortalUrl=https://a PortalAppsUrl=https://a:8443", "another host name"},
             {"App=a/b", "not a name"},
             {"App=a Kind=vm", "needs an Image"},
             {"App=a Time=60 MaxTime=30", "below its Time"},
             {"App=a Time=UNLIMITED", "needs a time limit"},
             {"App=a Partition=gpu", "no partition gpu"},
             {"TransferNodes=dtn[2-", "TransferNodes"},
             {"TransferNodes=ALL", "cannot be called ALL"},
             {"TransferNodes=.x", "is not a host's name"},
             {"LoginNodes=10.0.0.5", "is not a host's name"},
             {"TransferNodes=alias", "is the host of the node a1"},
             {"TransferNodes=dtn TransferPartition=main", "TransferPartition"}}) {
        EXPECT_THAT(failure_of(load(line)), AllOf(HasSubstr("berth.conf:1"), HasSubstr(cause)));
    }
}

TEST_F(BerthConf, AnAppTakesALine) {
    const PortalRules rules = load(R"(App=K80 CPUs=12 Memory=128G GPUs=K80:2 Time=4:00:00 Command="xfce4-session --a b"
                                      app=Windows kind=VM Image=images/../w.qcow2)")
                                  .value()
                                  .site.portal;
    const AppType& app = *rules.find_app("K80");
    EXPECT_EQ(std::tuple(app.cpus, app.memory, app.gpus, app.gpu_model, app.max_time, app.partition, app.command),
              std::tuple(12, Mebibytes{128 << 10}, 2, "K80", 4h, "main", "xfce4-session --a b"));
    EXPECT_TRUE(std::filesystem::equivalent(rules.find_app("Windows")->image, write("w.qcow2", "")));
    EXPECT_THAT(failure_of(load("App=a\nApp=a")), HasSubstr("berth.conf:2: App: a is defined twice"));
}

TEST_F(BerthConf, ANewTransferNodeJoinsNoOtherPartitionOrSwitch) {
    const Site site = load("TransferNodes=dtn[1-2],a1 TransfersPerNode=8").value().site;
    EXPECT_EQ(members_of(site, "main"), "a1,n[1-2]");
    EXPECT_EQ(members_of(site, "transfer"), "a1,dtn[1-2]");
    EXPECT_THAT(site.switches[0].nodes, ElementsAre(*site.find_node("n1"), *site.find_node("n2")));
    EXPECT_TRUE(node_of(site, "dtn1").only_transfers);
    EXPECT_FALSE(node_of(site, "a1").only_transfers);
    EXPECT_EQ(partition_of(site, "transfer").defaults.memory_per_node, Mebibytes{250});
}

TEST_F(BerthConf, ANodeWithADotInItsNameMayTakeTransfers) {
    write("berth.conf", "TransferNodes=dtn1.example.org");
    const auto loaded = load_site(write("slurm.conf", "NodeName=dtn1.example.org\nPartitionName=main Nodes=ALL"));
    EXPECT_EQ(members_of(loaded.value().site, "transfer"), "dtn1.example.org");
}

TEST_F(BerthConf, TheListedSettingsFollowIt) {
    const Site site = load("Policy=fcfs TransferNodes=dtn").value().site;
    std::map<std::string, std::string> listed;
    for (const auto& [key, value] : site.settings) listed[key] = value;
    EXPECT_EQ(listed["SchedulerType"], "sched/builtin");
    EXPECT_EQ(listed["MaxNodeCount"], "4");
    EXPECT_EQ(listed["GresTypes"], "(null)");
}

}  // namespace
}  // namespace berth
