#include "config/site_text.h"
#include "config/topology.h"

namespace berth {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Policy, EnforcementWordsImplyOthers) {
    const Site site = site_of("AccountingStorageEnforce=safe");
    EXPECT_TRUE(site.enforces.associations && site.enforces.limits && site.enforces.safe);
    EXPECT_FALSE(site.enforces.qos);
    EXPECT_THAT(site.settings, Contains(Setting{"AccountingStorageEnforce", "associations,limits,safe"}));
}

TEST(Policy, PriorityKeysAreReadAndShown) {
    const Site site = site_of(
        "PriorityType=priority/multifactor PriorityFlags=max_tres,NO_NORMAL_ALL PriorityDecayHalfLife=0\n"
        "PriorityUsageResetPeriod=MONTHLY PriorityWeightTRES=CPU=10 PrivateData=usage,job");
    EXPECT_TRUE(site.priority.bills_largest && site.priority.raw_qos_factor);
    EXPECT_EQ(site.decay.half_life, 0s);
    EXPECT_EQ(site.decay.reset, ResetPeriod::Monthly);
    EXPECT_THAT(site.priority.tres_weights, ElementsAre(Quantity{"cpu", 10}));
    EXPECT_THAT(site.settings, Contains(Setting{"PrivateData", "jobs,usage"}));
    EXPECT_TRUE(site_of("PriorityUsageResetPeriod=NOW").clears_usage);
}

TEST(Policy, APartitionStartsFromTheClustersPreemptMode) {
    const RunnableSite loaded = parse_site(
                                    "PreemptType=preempt/qos PreemptMode=REQUEUE\nPartitionName=a\n"
                                    "PartitionName=DEFAULT PreemptMode=CANCEL\nPartitionName=b\n"
                                    "PartitionName=c PreemptMode=CLUSTER\nPartitionName=d PreemptMode=SUSPEND")
                                    .value();
    std::vector<PreemptMode> modes;
    modes.reserve(loaded.site.partitions.size());
    for (const Partition& partition : loaded.site.partitions) modes.push_back(partition.preempt_mode);
    using enum PreemptMode;
    EXPECT_THAT(modes, ElementsAre(Requeue, Cancel, Requeue, Off));
    EXPECT_THAT(loaded.warnings, ElementsAre(HasSubstr("SUSPEND preempts nothing")));
}

TEST(Policy, AWeightForWhatIsNotTrackedGetsARemark) {
    const auto loaded = parse_site(
        "AccountingStorageTRES=license/matlab\nPartitionName=a TRESBillingWeights=Mem=1G,GRES/gpu=2,License/matlab=3");
    EXPECT_THAT(loaded.value().warnings, ElementsAre(HasSubstr("gres/gpu counts for nothing")));
    EXPECT_EQ(amount_of(loaded->site.partitions[0].billing_weights, "mem"), 1.0 / 1024);
}

class Topology : public testing::Test {
protected:
    std::string read(std::string_view text) {
        return failure_of(config::read_topology(config::parse_lines(text, "topology.conf").value(), site, report));
    }

    Site site = site_of("NodeName=n[1-4]");
    config::Report report;
};

TEST_F(Topology, ASwitchHasTheNodesOfThoseBeneathIt) {
    read(
        "SwitchName=top Switches=mid,b\nSwitchName=mid Switches=a\nSwitchName=a Nodes=n[2-3]\nSwitchName=b "
        "Nodes=n2,n1,x9");
    EXPECT_EQ(site.switches.at(0).level, 2);
    EXPECT_THAT(site.switches[0].nodes, ElementsAre(NodeIndex{0}, NodeIndex{1}, NodeIndex{2}));
    EXPECT_THAT(report.remarks, ElementsAre(HasSubstr("no NodeName line defines x9"), HasSubstr("no switch has n4")));
}

TEST_F(Topology, WhatIsNoTreeIsRefused) {
    EXPECT_THAT(read("SwitchName=a Switches=b\nSwitchName=b Switches=a"), HasSubstr("a is beneath itself"));
    EXPECT_THAT(read("SwitchName=a Nodes=n1\nSwitchName=a Nodes=n2"), HasSubstr("topology.conf:2"));
    EXPECT_THAT(read("SwitchName=a Switches=b"), HasSubstr("b, which no line defines"));
    EXPECT_THAT(read("SwitchName=a Nodes=n1 Switches=b"), HasSubstr("either Nodes or Switches"));
    EXPECT_THAT(read("Nodes=n1"), HasSubstr("needs a SwitchName"));
}

}  // namespace
}  // namespace berth
