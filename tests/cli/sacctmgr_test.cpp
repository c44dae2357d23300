#include <gmock/gmock.h>

#include "base/text.h"
#include "cli/fixtures.h"
#include "cli/sacctmgr/fields.h"
#include "cli/sacctmgr/listing.h"
#include "cli/sacctmgr/plan.h"

namespace berth::cli::sacctmgr {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using enum Entity;

/// root has physics, with alice, and that has lab, with alice and bob.
class Sacctmgr : public testing::Test {
protected:
    Sacctmgr() {
        add(Account, "physics");
        add(User, "alice account=physics");
        add(Account, "lab parent=physics");
        add(User, "bob account=lab");
        add(User, "alice account=lab");
        add(Qos, "gold,silver");
    }

    /// Returns the report, or the error and its hint. Like the controller, it gives ids.
    std::string make(const Result<Plan>& plan) {
        if (!plan) return plan.error().message + "\n" + plan.error().hint;
        if (plan->is_void) return plan->report;
        EXPECT_EQ(error_of(plan->after.check()), "no failure");
        static_cast<Directory&>(ledger) = plan->after;
        for (auto& [key, association] : ledger.associations) {
            if (association.id == 0) association.id = ++last_id;
        }
        return plan->report;
    }

    std::string add(Entity entity, std::string_view words) {
        return make(plan_addition(entity, words_of(words), ledger));
    }
    std::string modify(Entity entity, std::string_view words) {
        return make(plan_modification(entity, words_of(words), ledger));
    }
    std::string remove(Entity entity, std::string_view words) {
        return make(plan_deletion(entity, words_of(words), ledger));
    }

    std::string listing(Entity entity, std::string_view words) const {
        const RuledStyle style{.form = RuledStyle::Form::Separated, .no_header = true};
        return render(read_query(entity, words_of(words)).value(), ledger, "host", style).value();
    }

    Ledger ledger{{Directory::foundation().to_tree(), "test", {"cpu", "mem", "node", "gres/gpu"}, {"main"}}};
    std::uint32_t last_id = 2;
};

TEST_F(Sacctmgr, ATreePutsAnAccountsUsersBeforeItsAccounts) {
    EXPECT_EQ(listing(Entity::Association, "tree format=account,user"),
              "root|\n root|root\n physics|\n  physics|alice\n  lab|\n   lab|alice\n   lab|bob\n");
}

TEST_F(Sacctmgr, AnAccountReachesItsSubaccountsOnlyWhenAsked) {
    EXPECT_EQ(listing(Entity::Association, "account=physics format=id"), "3\n4\n");
    EXPECT_EQ(listing(Entity::Association, "account=physics user=bob withsubaccounts format=id"), "6\n");
}

TEST_F(Sacctmgr, AUserHasALineForEachAssociation) {
    EXPECT_EQ(listing(Entity::User, "alice format=user,defaultaccount"), "alice|physics\n");
    EXPECT_EQ(listing(Entity::User, "withassoc format=account where user=alice cluster=test"), "lab\nphysics\n");
}

TEST_F(Sacctmgr, ConditionsOnAssociationsChooseUsersAndAccounts) {
    EXPECT_EQ(listing(Entity::User, "account=physics format=user"), "alice\n");
    EXPECT_EQ(listing(Entity::User, "withassoc account=physics format=user,account"), "alice|physics\n");
    EXPECT_EQ(listing(Entity::Account, "parent=physics format=account"), "lab\n");
    EXPECT_EQ(listing(Entity::Account, "user=alice format=account"), "lab\nphysics\n");
    EXPECT_EQ(listing(Entity::Qos, "cluster=other"), "");
}

TEST_F(Sacctmgr, NewRightsForAnOldUserAreShown) {
    EXPECT_THAT(add(User, "bob account=physics AdminLevel=Admin"), HasSubstr("Admin Level     = Administrator"));
}

TEST_F(Sacctmgr, EveryFieldIsFoundByEachOfItsNames) {
    for (const Field& field : fields()) {
        for (const std::string_view name : split(field.names, '|')) EXPECT_EQ(find_field(name), &field) << name;
    }
}

TEST_F(Sacctmgr, AccountsAreLowerCaseAndUsersAreNot) {
    add(User, "Ann,ann Account=Lab");
    remove(User, "ann");
    EXPECT_EQ(listing(Association, "account=lab format=user"), "\nAnn\nalice\nbob\n");
}

TEST_F(Sacctmgr, AMisspeltAccountGetsTheNearestOne) {
    EXPECT_THAT(add(User, "cy account=phisics"), HasSubstr("did you mean physics?"));
}

TEST_F(Sacctmgr, WhatBerthLacksIsRefusedByName) {
    EXPECT_THAT(modify(Qos, "gold set UsageThreshold=1"), HasSubstr("UsageThreshold is not supported"));
    EXPECT_THAT(modify(Qos, "gold set Flags=EnforceUsageThreshold"),
                HasSubstr("EnforceUsageThreshold is not supported"));
    EXPECT_THAT(modify(Qos, "gold set PreemptMode=suspend"), HasSubstr("PreemptMode=suspend is not supported"));
    EXPECT_THAT(add(User, "cy account=lab DefaultWCKey=x"), HasSubstr("DefaultWCKey is not supported"));
    EXPECT_THAT(modify(User, "bob set GrpTRES=gres/tpu=1"), HasSubstr("no TRES known by type gres/tpu"));
    EXPECT_THAT(modify(User, "bob set MaxTRESPerUser=cpu=1"), HasSubstr("a QOS has that setting"));
}

TEST_F(Sacctmgr, OneBadValueSpoilsTheWholeCommand) {
    for (const char* const bad : {"MaxJobs=x", "MaxJobs=-2", "MaxJobs+=1", "MaxWall=soon", "GrpTRES=cpu",
                                  "Fairshare=1.5", "GrpTRES=cpu=99999999999999999999", "AdminLevel=king"}) {
        EXPECT_THAT(modify(User, std::string{"bob set GrpJobs=1 "} + bad), HasSubstr("Invalid value")) << bad;
    }
    EXPECT_EQ(listing(Association, "user=bob format=grpjobs"), "\n");
}

TEST_F(Sacctmgr, OlderKeysSetOneResource) {
    modify(Account, "lab set GrpCPUs=8 GrpMem=2G GrpTRES=gres/gpu=1 MaxNodes=2");
    modify(Account, "lab set GrpTRES=cpu=-1");
    EXPECT_EQ(listing(Association, "account=lab format=grptres,maxtres"),
              "gres/gpu=1,mem=2G|node=2\n|node=2\n|node=2\n");
    EXPECT_EQ(listing(Association, "user=bob woplimits format=maxtres"), "\n");
}

TEST_F(Sacctmgr, TakingAwayTheLastQosDoesNotBringTheParentsBack) {
    modify(User, "bob set qos=normal");
    modify(User, "bob set qos-=normal");
    EXPECT_EQ(listing(Association, "user=bob format=qos"), "\n");
    modify(User, "bob set qos=");
    EXPECT_EQ(listing(Association, "user=bob format=qos"), "normal\n");
}

TEST_F(Sacctmgr, AnAccountTakesItsUsersWithItButNotItsAccounts) {
    add(Coordinator, "account=physics names=bob");
    modify(User, "alice set DefaultAccount=lab");
    EXPECT_THAT(remove(Account, "physics"), HasSubstr("has the sub-account lab"));
    remove(Account, "lab");
    EXPECT_EQ(listing(User, "format=user,defaultaccount"), "alice|physics\nroot|root\n");
    EXPECT_EQ(listing(Account, "physics withcoord format=coord"), "\n");
}

TEST_F(Sacctmgr, ADeletedQosLeavesEveryListUnlessItIsADefault) {
    modify(User, "bob set qos+=gold,silver DefaultQOS=silver");
    modify(Qos, "silver set Preempt=gold,normal");
    EXPECT_THAT(remove(Qos, "silver"), HasSubstr("Default QOS"));
    remove(Qos, "gold");
    EXPECT_EQ(listing(Association, "user=bob format=qos"), "normal,silver\n");
    EXPECT_EQ(listing(Qos, "silver format=preempt"), "normal\n");
}

TEST_F(Sacctmgr, DeletingNeedsACondition) {
    EXPECT_THAT(remove(User, "where"), HasSubstr("No conditions"));
    EXPECT_EQ(remove(User, "name="), " Nothing deleted\n");
}

TEST_F(Sacctmgr, RawUsageNamesTheAssociationsToClear) {
    const Plan plan = plan_modification(User, words_of("alice where account=lab set RawUsage=0"), ledger).value();
    EXPECT_THAT(plan.cleared_associations, ElementsAre(7));
    EXPECT_TRUE(difference(ledger, plan.after).empty());
}

TEST_F(Sacctmgr, ACleanLoadKeepsTheIdsOfWhatStays) {
    make(plan_load({"x.cfg", "Cluster - test\nAccount - lab\nParent - lab\nUser - bob", "", true}, ledger));
    EXPECT_EQ(listing(Association, "format=account,user,id"), "root||1\nroot|root|2\nlab||5\nlab|bob|6\n");
}

}  // namespace
}  // namespace berth::cli::sacctmgr
