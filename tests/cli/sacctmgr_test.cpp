#include <gmock/gmock.h>

#include "base/text.h"
#include "cli/fixtures.h"
#include "cli/sacctmgr/additions.h"
#include "cli/sacctmgr/fields.h"

namespace berth::cli::sacctmgr {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

AccountTree physics() {
    return {
        .cluster = "test",
        .accounts = {{"lab", "physics"}, {"physics", "root"}, {"root"}},
        .users = {{"alice", "physics"}, {"bob", "lab"}},
        .associations = {
            {1, "root"}, {2, "physics"}, {3, "physics", "alice"}, {4, "lab"}, {5, "lab", "bob"}, {6, "lab", "alice"}}};
}

std::string listing(Entity entity, std::string_view words) {
    const RuledStyle style{.form = RuledStyle::Form::Separated, .no_header = true};
    return render(read_query(entity, split_words(words)).value(), physics(), "host", style).value();
}

TEST(Sacctmgr, ATreePutsAnAccountsUsersBeforeItsAccounts) {
    EXPECT_EQ(listing(Entity::Association, "tree format=account,user"),
              "root|\n physics|\n  physics|alice\n  lab|\n   lab|alice\n   lab|bob\n");
}

TEST(Sacctmgr, AnAccountReachesItsSubaccountsOnlyWhenAsked) {
    EXPECT_EQ(listing(Entity::Association, "account=physics format=id"), "2\n3\n");
    EXPECT_EQ(listing(Entity::Association, "account=physics user=bob withsubaccounts format=id"), "5\n");
}

TEST(Sacctmgr, AUserHasALineForEachAssociation) {
    EXPECT_EQ(listing(Entity::User, "alice format=user,defaultaccount"), "alice|physics\n");
    EXPECT_EQ(listing(Entity::User, "withassoc format=account where user=alice cluster=test"), "lab\nphysics\n");
}

TEST(Sacctmgr, EveryFieldIsFoundByEachOfItsNames) {
    for (const Field& field : fields()) {
        for (const std::string_view name : split(field.names, '|')) EXPECT_EQ(find_field(name), &field) << name;
    }
}

TEST(Sacctmgr, AccountsAreLowerCaseAndUsersAreNot) {
    const Additions additions = read_additions(Entity::User, split_words("Ann,bo Account=Lab")).value();
    EXPECT_THAT(additions.names, ElementsAre("Ann", "bo"));
    EXPECT_THAT(additions.accounts, ElementsAre("lab"));
}

TEST(Sacctmgr, ALimitIsRefusedAndNotDropped) {
    EXPECT_EQ(error_of(read_additions(Entity::Account, split_words("lab MaxJobs=4"))),
              "sacctmgr: error: MaxJobs is not supported");
}

TEST(Sacctmgr, AMisspeltAccountGetsTheNearestOne) {
    const Result<> checked =
        check_names(read_additions(Entity::User, split_words("cy account=phisics")).value(), physics());
    EXPECT_THAT(error_of(checked), HasSubstr("This account 'phisics' doesn't exist."));
    EXPECT_EQ(checked.error().hint, "did you mean physics?");
}

}  // namespace
}  // namespace berth::cli::sacctmgr
