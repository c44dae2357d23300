#include "config/account_file.h"

#include "config/site_text.h"
#include "support/scratch_folder.h"

namespace berth::config {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class AccountFile : public testing::Test, public ScratchFolder {
protected:
    Result<std::vector<std::string>> load(std::string_view text) {
        return load_dump({text, "x.cfg", "m3", tres}, directory);
    }

    const std::vector<std::string> tres{"cpu", "mem", "node", "gres/gpu:v100"};
    Directory directory = Directory::foundation();
};

/// As Slurm 22.05 dumped them.
constexpr std::string_view slurms_lines = R"(Cluster - 'm3':Fairshare=1:MaxJobs=100:QOS='normal'
Parent - 'root'
User - 'root':DefaultAccount='root':AdminLevel='Administrator':Fairshare=1
Account - 'optics':Description='light stuff':Organization='physics':DefaultQOS='gold':Fairshare=5:GrpTRESMins=cpu=1000:GrpTRES=cpu=10,mem=2G:MaxJobs=3:QOS='gold,normal'
Parent - 'optics'
User - 'alice':DefaultAccount='optics':Coordinator='biology':Fairshare=4:MaxJobs=3:MaxSubmitJobs=4:Priority=7:QOS='+silver'
User - 'carol':Partition='comp':DefaultAccount='biology':Fairshare=2147483647:MaxWallDurationPerJob=60
Account - 'biology':Description='biology':Organization='biology':Fairshare=1
Parent - 'biology'
User - 'carol':DefaultAccount='biology':Fairshare=1
)";

TEST_F(AccountFile, SlurmsDumpLoadsAndItsQosAreMade) {
    EXPECT_THAT(load(slurms_lines).value(), ElementsAre(HasSubstr("QOS gold"), HasSubstr("QOS silver")));
    EXPECT_EQ(failure_of(directory.check()), "no failure");
    EXPECT_EQ(directory.accounts.at("biology").parent, "optics");
    EXPECT_TRUE(directory.coordinates("alice", "biology"));
    EXPECT_EQ(directory.find({"optics", "carol", "comp"})->shares, shares_of_parent);
    EXPECT_EQ(find_limit(directory.find({"optics"})->limits, LimitKind::GrpTres, "mem"), 2048);
    EXPECT_THAT(directory.effective(*directory.find({"optics", "alice"})).qos, ElementsAre("gold", "normal", "silver"));
}

TEST_F(AccountFile, ADumpRepeatsSlurmsLines) {
    ASSERT_TRUE(load(slurms_lines));
    EXPECT_THAT(write_dump(directory, "m3"), testing::EndsWith(std::string{slurms_lines}));
}

TEST_F(AccountFile, ADumpLoadsAsItWas) {
    ASSERT_TRUE(load(slurms_lines));
    ASSERT_TRUE(
        load("QOS - gold:Flags=DenyOnLimit,NoDecay:GraceTime=90:Preempt=silver:PreemptMode=cancel:"
             "PreemptExemptTime='1:30':UsageFactor=0.1:LimitFactor=2:MaxTRESPerUser=mem=1536:MinTRES=cpu=2\n"
             "Account - lab:Description=\"Bob's: #1\":GrpTRES=gres/gpu:v100=2,cpu=1:QOS='-normal'"));
    const Directory first = std::exchange(directory, Directory::foundation());
    EXPECT_THAT(load(write_dump(first, "m3")).value(), IsEmpty());
    EXPECT_EQ(directory.to_tree(), first.to_tree());
    EXPECT_EQ(directory.accounts.at("lab").description, "Bob's: #1");
    EXPECT_EQ(find_limit(directory.find({"lab"})->limits, LimitKind::GrpTres, "gres/gpu:v100"), 2);
}

TEST_F(AccountFile, WindowsTextCommentsAndQuotesInQuotesAreTaken) {
    ASSERT_TRUE(
        load("\xEF\xBB\xBF"
             "Cluster - m3\r\n\r\nAccount - 'a-b':Description='Bob's lab':Fairshare=3 # paid\r\n"));
    EXPECT_EQ(directory.accounts.at("a-b").description, "Bob's lab");
    EXPECT_EQ(directory.find({"a-b"})->shares, 3);
}

TEST_F(AccountFile, WhatBerthLacksIsSkippedWithOneWarning) {
    EXPECT_THAT(load("User - a:WCKeys='x':GrpTRES=cpu=1,energy=5\nUser - b:WCKeys='y':DefaultAccount=gone").value(),
                ElementsAre(HasSubstr("x.cfg:1: WCKeys is not supported"), HasSubstr("energy"),
                            HasSubstr("user b is not in their default account")));
    EXPECT_EQ(directory.find({"root", "a"})->limits.size(), 1);
    EXPECT_EQ(failure_of(directory.check()), "no failure");
}

TEST_F(AccountFile, AFaultNamesItsLine) {
    EXPECT_THAT(failure_of(load("\nCluster - other")), AllOf(HasSubstr("x.cfg:2"), HasSubstr("cluster=m3")));
    EXPECT_THAT(failure_of(load("Parent - nowhere")), HasSubstr("x.cfg:1: there is no account nowhere"));
    EXPECT_THAT(failure_of(load("Account - a:MaxJobs=many")), HasSubstr("MaxJobs: \"many\""));
    EXPECT_THAT(failure_of(load("Account - a:Colour=red")), HasSubstr("Colour: no such key"));
    EXPECT_THAT(failure_of(load("Account - a:Description='open")), HasSubstr("never closed"));
    EXPECT_THAT(failure_of(load("Account - ")), HasSubstr("lacks a name"));
    EXPECT_THAT(failure_of(load("NodeName=n1")), HasSubstr("does not start with"));
    EXPECT_THAT(failure_of(load("# nothing")), HasSubstr("sets nothing"));
}

TEST_F(AccountFile, BerthConfNamesTheFirstAccounts) {
    const std::string slurm_conf = write("slurm.conf", "NodeName=n1");
    write("berth.conf", "Accounts=first.cfg DefaultAccount=Lab");
    EXPECT_THAT(failure_of(load_site(slurm_conf)), HasSubstr("berth.conf:1: Accounts:"));

    write("first.cfg", "Account - lab:DefaultQOS=gold");
    EXPECT_THAT(failure_of(load_site(slurm_conf)), HasSubstr("which it may not use"));

    write("first.cfg", "Account - lab");
    const Site site = load_site(slurm_conf).value().site;
    EXPECT_EQ(site.default_account, "lab");
    EXPECT_EQ(Directory{site.first_accounts}.associations.size(), 3);
}

}  // namespace
}  // namespace berth::config
