#include <set>

#include "base/text.h"
#include "config/cluster_keys.h"
#include "config/site_text.h"

namespace berth {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;

std::string error_of(std::string_view text) { return failure_of(parse_site(text)); }
std::vector<std::string> warnings_of(std::string_view text) { return parse_site(text).value().warnings; }

/// CPUs, sockets, cores and threads.
std::vector<std::uint32_t> shape_of(const std::string& keys) {
    const Node node = site_of("NodeName=n " + keys).nodes.at(0);
    return {node.cpus, node.sockets, node.cores_per_socket, node.threads_per_core};
}

TEST(SlurmConf, TwoLinesMakeACluster) {
    const Site site = site_of("NodeName=n[1-2] CPUs=4\nPartitionName=p Nodes=ALL Default=YES");
    EXPECT_EQ(site.name, "berth");
    EXPECT_EQ(site.unit, AllocationUnit::Core);
    EXPECT_EQ(site.memory_policy, MemoryPolicy::Counted);
    EXPECT_EQ(members_of(site, "p"), "n[1-2]");
    EXPECT_EQ(site.default_partition(), PartitionIndex{0});
}

TEST(SlurmConf, AFileAsPeopleSaveItGivesTheCleanFilesSite) {
    const Site clean = site_of(
        "NodeName=n[1-2] CPUs=4 State=DRAIN Reason=\"fan #2\" Features=a,b\nPartitionName=p Nodes=n[1-2] MaxTime=30\n");
    for (const char* text : {
             "\ufeffNodeName=n[1-2] CPUs=4 State=DRAIN Reason=\"fan #2\" Features=a,b\r\nPartitionName=p Nodes=n[1-2] "
             "MaxTime=30\r\n",
             "NodeName=n[1-2] CPUs=4 State=DRAIN Reason=\"fan #2\" Features=a,b\rPartitionName=p Nodes=n[1-2] "
             "MaxTime=30",
             "partitionname = p\tNODES= \"n1, n2\" maxtime =0:30:00 # it's first\n\n  nodename=n[1-2] Procs=4 "
             "state=drain reason=fan\\ \\\n"
             "  Reason='fan \\#2' \\  # why\n Feature=a,\\\nb",
             "NodeName=n[1–2]\u00a0CPUs=4 State=DRAIN Reason=“fan #2” Features=a,b\nPartitionName=p Nodes=ALL "
             "MaxTime=30",
         }) {
        SCOPED_TRACE(text);
        const Site site = site_of(text);
        EXPECT_TRUE(site.nodes == clean.nodes);
        EXPECT_TRUE(site.partitions == clean.partitions);
    }
    EXPECT_EQ(clean.nodes[0].condition.reason, "fan #2");
}

TEST(SlurmConf, AnErrorNamesItsLineAndItsCause) {
    EXPECT_THAT(error_of("# one\nKilWait=3"), AllOf(HasSubstr("slurm.conf:2: KilWait"), HasSubstr("KillWait?")));
    EXPECT_THAT(error_of("NodeName=a \\\n CPUs=2\nNodeName=b CPUs=many"), HasSubstr("slurm.conf:3: CPUs: \"many\""));
    EXPECT_THAT(error_of("NodeName=a Features=x, y"), HasSubstr("slurm.conf:1: \"y\" is not KEY=VALUE"));
    EXPECT_THAT(error_of("NodeName=a Reason=\"x"), HasSubstr("never closed"));
    EXPECT_THAT(error_of("NodeName=n[1-2]\nNodeName=n2"),
                HasSubstr("slurm.conf:2: NodeName: n2 is already defined, at slurm.conf:1"));
    EXPECT_THAT(error_of("NodeName=node01\nPartitionName=p Nodes=node1"),
                AllOf(HasSubstr(":2: Nodes"), HasSubstr("node01")));
    EXPECT_THAT(error_of("PartitionName=p\nPartitionName=p"), HasSubstr(":2: PartitionName: p is already"));
    EXPECT_THAT(error_of("NodeName= CPUs=2"), HasSubstr("cannot be called CPUs=2"));
    EXPECT_THAT(error_of("PartitionName= Default=YES"), HasSubstr("\"Default=YES\" is not one word"));
    EXPECT_THAT(error_of("PartitionName=p MaxTime=2h"), HasSubstr("MaxTime: \"2h\""));
    EXPECT_THAT(error_of("MaxJobCount=10\nFirstJobId=0"), HasSubstr(":2: FirstJobId"));
    EXPECT_THAT(error_of("NodeName=a RealMemory=10 MemSpecLimit=10"), HasSubstr("MemSpecLimit"));
    EXPECT_THAT(error_of(std::string_view{"\xff\xfeN\0", 4}), HasSubstr("UTF-16"));
}

TEST(SlurmConf, WhatIsPastALimitIsRefused) {
    EXPECT_THAT(error_of("NodeName=n[0-999999999]"), HasSubstr("262144"));
    EXPECT_THAT(error_of("NodeName=n Boards=65535 SocketsPerBoard=65535 CoresPerSocket=65535 ThreadsPerCore=65535"),
                HasSubstr("65535 CPUs"));
    EXPECT_THAT(error_of("NodeName=n Gres=a,b,c,d,e,f,g"), HasSubstr("6 kinds"));
    EXPECT_THAT(error_of("NodeName=n Gres=gpu:1m"), HasSubstr("1024 GPUs"));
    EXPECT_THAT(error_of("MaxArraySize=4000002"), HasSubstr("4000001"));
}

TEST(Nodes, DefaultLinesAddUpAndReachOnlyLaterLines) {
    const Site site = site_of(
        "NodeName=early\nNodeName=DEFAULT CPUs=8 Weight=3\nNodeName=default RealMemory=900\nNodeName=n10,n9 Weight=5");
    EXPECT_EQ(site.nodes[0].cpus, 1);
    EXPECT_EQ(site.nodes[1].name, "n9");
    EXPECT_EQ(site.nodes[2].cpus, 8);
    EXPECT_EQ(site.nodes[2].memory, Mebibytes{900});
    EXPECT_EQ(site.nodes[2].weight, 5);
}

TEST(Nodes, MissingCountsFollowFromTheOthers) {
    EXPECT_THAT(shape_of("CPUs=4"), ElementsAre(4, 4, 1, 1));
    EXPECT_THAT(shape_of("CPUs=32 CoresPerSocket=8 ThreadsPerCore=2"), ElementsAre(32, 2, 8, 2));
    EXPECT_THAT(shape_of("Boards=2 SocketsPerBoard=2 CoresPerSocket=3"), ElementsAre(12, 4, 3, 1));
    EXPECT_THAT(shape_of("CPUs=8 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2"), ElementsAre(8, 2, 4, 2));
    EXPECT_THAT(shape_of("CPUs=7 Sockets=2 CoresPerSocket=4"), ElementsAre(8, 2, 4, 1));
    EXPECT_THAT(warnings_of("NodeName=n CPUs=7 Sockets=2 CoresPerSocket=4"), ElementsAre(HasSubstr("using 8")));
}

TEST(Nodes, HaveHostsOfTheirOwnOrShareOne) {
    const Site site = site_of("NodeName=n[1-2] NodeHostname=box NodeAddr=10.0.0.[7-8]");
    EXPECT_EQ(site.nodes[1].hostname, "box");
    EXPECT_EQ(site.nodes[1].address, "10.0.0.8");
    EXPECT_THAT(error_of("NodeName=n[1-3] NodeAddr=a,b"), HasSubstr("2 names for 3 nodes"));
}

TEST(Nodes, MayBeDownOrNotThereYet) {
    const Site site = site_of(
        "DownNodes=n1 Reason=power\nDownNodes=n2 State=DRAIN\nNodeName=n[1-3]\nNodeName=n4 "
        "State=FUTURE\nPartitionName=p Nodes=n[1-4]");
    EXPECT_TRUE(site.nodes[0].condition.down);
    EXPECT_EQ(site.nodes[0].condition.reason, "power");
    EXPECT_TRUE(site.nodes[1].condition.drain && !site.nodes[1].condition.down);
    EXPECT_EQ(site.nodes[2].condition, NodeCondition{});
    EXPECT_EQ(members_of(site, "p"), "n[1-3]");
}

TEST(Nodes, SetsNameThemByFeatureOrByList) {
    const Site site = site_of(
        "PartitionName=p Nodes=fast,ends\nNodeSet=fast Feature=ib\nNodeSet=ends "
        "Nodes=n1,n5\nNodeName=n[1-2,4-5]\nNodeName=n3 Features=ib");
    EXPECT_EQ(members_of(site, "p"), "n[1,3,5]");
}

TEST(Nodes, TenThousandLoad) {
    const Site site = site_of("NodeName=r[1-100]n[1-100] CPUs=64\nPartitionName=p Nodes=r[1-100]n[1-100]");
    EXPECT_EQ(site.partitions[0].nodes.size(), 10'000);
    EXPECT_EQ(site.nodes[100].name, "r2n1");
}

TEST(Partitions, TakeLimitsAndAccessRules) {
    const Site site = site_of(
        "DisableRootJobs=YES\nPartitionName=DEFAULT MaxTime=1-0 DefMemPerNode=100 Priority=7 "
        "Default=YES\nPartitionName=a\n"
        "PartitionName=b DefMemPerCPU=5 PriorityTier=2 Shared=Exclusive AllowGroups=all AllowAccounts=Physics "
        "State=drain "
        "MaxNodes=4 DefaultTime=10 DisableRootJobs=NO");
    const Partition& a = site.partitions[0];
    EXPECT_TRUE(a.disable_root_jobs);
    EXPECT_EQ(a.defaults, (JobDefaults{.memory_per_node = Mebibytes{100}}));
    const Partition expected{.name = "b",
                             .state = PartitionState::Drain,
                             .is_default = true,
                             .exclusive = true,
                             .allow_accounts = {"physics"},
                             .max_time = 24h,
                             .default_time = 10min,
                             .max_nodes = 4,
                             .defaults = {.memory_per_cpu = Mebibytes{5}},
                             .priority_tier = 2,
                             .priority_factor = 7};
    EXPECT_TRUE(site.partitions[1] == expected);
    EXPECT_FALSE(a.is_default);
}

TEST(Cluster, SelectTypeSaysWhatIsSharedOut) {
    const auto sharing = [](std::string_view text) {
        const Site site = site_of(text);
        return std::pair{site.unit, site.memory_policy};
    };
    using enum AllocationUnit;
    using enum MemoryPolicy;
    EXPECT_EQ(sharing("SelectType=select/linear"), std::pair(Node, Uncounted));
    EXPECT_EQ(sharing("SelectTypeParameters=CR_Memory\nSelectType=select/linear"), std::pair(Node, WholeNode));
    EXPECT_EQ(sharing("SelectType=select/cons_tres"), std::pair(Core, WholeNode));
    EXPECT_EQ(sharing("SelectTypeParameters=cr_cpu,CR_LLN\nSelectType=select/cons_res"), std::pair(Cpu, Uncounted));
    EXPECT_EQ(sharing("SelectType=select/cons_res SelectTypeParameters=CR_Socket_Memory"),
              std::pair(Socket, WholeNode));
}

TEST(Cluster, TakesItsPolicies) {
    const Site site = site_of(
        "ClusterName=M3\nKillWait=9\nKillWait=2\nLicenses=matlab:2\nEnforcePartLimits=YES\nAccountingStorageEnforce="
        "qos\n"
        "AccountingStorageTRES=gres/gpu,gres/gpu:V100\nPriorityType=priority/multifactor\nPriorityMaxAge=08:00:00\n"
        "SchedulerType=sched/builtin\nDependencyParameters=kill_invalid_depend\nOverTimeLimit=5\nJobRequeue=0");
    EXPECT_EQ(site.name, "m3");
    EXPECT_EQ(site.kill_wait, 2s);
    EXPECT_THAT(site.licences, ElementsAre(Licence{"matlab", 2}));
    EXPECT_EQ(site.enforce_partition_limits, EnforcePartitionLimits::Any);
    EXPECT_THAT(site.tracked_gres, ElementsAre("gpu", "gpu:V100"));
    EXPECT_EQ(site.priority.max_age, 8h);
    EXPECT_EQ(site.over_time_limit, 5min);
    EXPECT_TRUE(site.enforces.associations && site.priority.multifactor && site.cancel_invalid_dependents);
    EXPECT_FALSE(site.backfill || site.requeue_by_default);
}

TEST(Support, AValueDecidesWhetherAKeyIsMissed) {
    EXPECT_THAT(
        warnings_of(
            "FastSchedule=1\nAuthType=auth/munge\nTaskPlugin=task/none\nUsePAM=0\nPartitionName=p OverSubscribe=NO"),
        IsEmpty());
    EXPECT_THAT(warnings_of("PreemptMode=requeue,gang"), ElementsAre(HasSubstr("gang")));
    EXPECT_THAT(warnings_of("PartitionName=a OverSubscribe=NO\nPartitionName=b OverSubscribe=FORCE:4"),
                ElementsAre(HasSubstr("slurm.conf:2: partition OverSubscribe is unsupported")));
}

TEST(Support, AGuardStopsTheStart) {
    for (const char* text : {"JobSubmitPlugins=lua", "UsePAM=1", "AccountingStorageEnforce=wckeys",
                             "PartitionName=p AllocNodes=login", "SchedulerParameters=bf_continue,max_array_tasks=5"}) {
        EXPECT_THAT(error_of(text), HasSubstr("Waive=")) << text;
    }
}

TEST(Support, NoKeyHasTwoRows) {
    std::set<std::string> names;
    for (const config::KeyInfo& key : config::other_cluster_keys()) {
        for (const std::string_view name : split(key.names, '|'))
            EXPECT_TRUE(names.insert(to_lower(name)).second) << name;
    }
}

TEST(Settings, AreInSlurmsFormatsAndHoldNoSecret) {
    const Site site = site_of(
        "DefMemPerCPU=1024\nAccountingStorageEnforce=safe\nAccountingStoragePass=hunter2\nJobCompPass=hunter2\n"
        "PriorityType=priority/multifactor\npriorityweightfairshare=7");
    std::vector<std::string> lines;
    lines.reserve(site.settings.size());
    for (const Setting& setting : site.settings) lines.push_back(setting.key + "=" + setting.value);
    EXPECT_THAT(lines,
                IsSupersetOf({"DefMemPerCPU=1024", "MaxMemPerNode=UNLIMITED", "MinJobAge=300 sec", "GresTypes=(null)",
                              "AccountingStorageEnforce=associations,limits,safe", "PriorityWeightFairShare=7",
                              "SelectTypeParameters=CR_CORE_MEMORY", "SLURM_VERSION=22.05.8"}));
    EXPECT_THAT(lines, Not(Contains(HasSubstr("hunter2"))));
}

TEST(SlurmConf, AHashBetweenSingleQuotesStartsNoComment) {
    const Site site = site_of("NodeName=n1 State=DOWN Reason='disk #3' # It's noisy.\nPartitionName=main Nodes=ALL");
    EXPECT_EQ(node_of(site, "n1").condition.reason, "disk #3");
}

}  // namespace
}  // namespace berth
