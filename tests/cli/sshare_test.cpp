#include <limits>

#include <gmock/gmock.h>

#include "cli/fixtures.h"
#include "cli/sshare/report.h"

namespace berth::cli::sshare {
namespace {

std::string listing(Options options, bool is_classic = false) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const ShareReport report{
        .rows = {{.account = "root", .shares = 1, .raw_usage = 120.9, .fair_share = 0.5},
                 {.account = "lab", .depth = 1, .shares = 3, .fair_share = 0.25, .level = 1.5},
                 {.account = "lab", .user = "alice", .depth = 2, .shares = 1, .fair_share = 1, .level = infinity},
                 {.account = "lab", .user = "bob", .depth = 2, .shares = shares_of_parent, .running = {{"cpu", 150}}}},
        .is_classic = is_classic};
    options.form = RuledStyle::Form::Separated;
    options.no_header = true;
    return render(options, report, "test").value();
}

TEST(Sshare, FairTreeRanksOnlyUsers) {
    EXPECT_EQ(listing({.format = "account,rawshares,rawusage,fairshare,levelfs"}),
              "root||120||\n lab|3|0||1.500000\n  lab|1|0|1.000000|inf\n  lab|parent|0|0.000000|\n");
}

TEST(Sshare, TheClassicFactorIsOfAccountsToo) {
    EXPECT_EQ(listing({.accounts = {"root"}, .format = "normshares,fairshare"}, true), "1.000000|0.500000\n");
}

TEST(Sshare, ARowIsIndentedOnlyBeneathRowsThatAreShown) {
    EXPECT_EQ(listing({.accounts = {"LAB"}, .format = "account"}), "lab\n lab\n lab\n");
    EXPECT_THAT(listing({.format = "account,tresrunmins", .only_users = true}),
                testing::HasSubstr("\nlab|cpu=2,mem=0,"));
}

}  // namespace
}  // namespace berth::cli::sshare
