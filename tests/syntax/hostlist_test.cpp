#include "syntax/hostlist.h"

#include <algorithm>
#include <random>

#include <gmock/gmock.h>

namespace berth {
namespace {

using Names = std::vector<std::string>;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Hostlist, ExpandsInTheOrderWritten) {
    EXPECT_THAT(expand_hostlist("b[9-10,007],a c").value(), ElementsAre("b9", "b10", "b007", "a", "c"));
    EXPECT_THAT(expand_hostlist("r[1-2]n[08-9]").value(), ElementsAre("r1n08", "r1n09", "r2n08", "r2n09"));
    EXPECT_THAT(expand_hostlist("login[1-2]-ib").value(), ElementsAre("login1-ib", "login2-ib"));
    EXPECT_THAT(expand_hostlist("").value(), ElementsAre());
}

TEST(Hostlist, RefusesBrokenBrackets) {
    for (const char* text : {"a[3-1]", "a[1", "a1]", "a[]", "a[1,,2]", "a[x]", "a[[1]]", "a[1-2-3]"}) {
        EXPECT_FALSE(expand_hostlist(text)) << text;
    }
}

TEST(Hostlist, RefusesTooMuchBeforeExpandingIt) {
    EXPECT_EQ(expand_hostlist("n[1-262144]").value().size(), max_hosts);
    for (const char* text : {"n[0-262144]", "a[0-99999]b[0-99999]c[0-99999]d[0-99999]", "n[0-999999999999999999]"}) {
        EXPECT_THAT(expand_hostlist(text).error().message, HasSubstr("262144")) << text;
    }
    EXPECT_FALSE(expand_hostlist(std::string(100'000, 'n') + "[1-200000]"));
}

TEST(Hostlist, FoldsAsSlurmDoes) {
    EXPECT_EQ(fold_hostlist(Names{"a1", "a3", "a2"}), "a[1,3,2]");
    EXPECT_EQ(fold_hostlist(Names{"a9", "a10", "a011"}), "a[9-10,011]");
    EXPECT_EQ(fold_hostlist(Names{"a099", "a100", "a5"}), "a[099-100,5]");
    EXPECT_EQ(fold_hostlist(Names{"r1n1", "r1n2", "r2n1"}), "r1n[1-2],r2n1");
    EXPECT_EQ(fold_hostlist(Names{"a", "a1", "a1-ib", "a2-ib"}), "a,a1,a1-ib,a2-ib");
}

TEST(Hostlist, OrdersNumbersByValue) {
    Names names{"b1", "a10", "a2", "a", "a02", "A3"};
    std::ranges::sort(names, host_less);
    EXPECT_THAT(names, ElementsAre("A3", "a", "a2", "a02", "a10", "b1"));
}

TEST(Hostlist, AnyNamesSortTotallyAndFoldWithoutLoss) {
    std::mt19937 random{1};
    Names names(200);
    for (std::string& name : names) {
        for (auto length = 1 + random() % 4; length > 0; --length) name += "0019a-"[random() % 6];
    }
    std::ranges::sort(names, host_less);
    for (std::size_t i = 0; i < names.size(); ++i) {
        for (std::size_t j = i; j < names.size(); ++j) {
            ASSERT_EQ(host_less(names[i], names[j]), names[i] != names[j]);
            ASSERT_FALSE(host_less(names[j], names[i]));
        }
    }
    EXPECT_EQ(expand_hostlist(fold_hostlist(names)).value(), names);
}

}  // namespace
}  // namespace berth
