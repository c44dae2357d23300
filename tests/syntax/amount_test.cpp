#include <gmock/gmock.h>

#include "syntax/count.h"
#include "syntax/gres.h"
#include "syntax/memory.h"

namespace berth {
namespace {

using testing::ElementsAre;

TEST(Memory, TakesUnitsAndFractions) {
    EXPECT_EQ(parse_memory("500"), Mebibytes{500});
    EXPECT_EQ(parse_memory("4GB"), Mebibytes{4096});
    EXPECT_EQ(parse_memory("2.5gb"), Mebibytes{2560});
    EXPECT_EQ(parse_memory("0.1G"), Mebibytes{103});
    EXPECT_EQ(parse_memory("1.0000000000000000000000001"), Mebibytes{2});
    EXPECT_EQ(parse_memory("1025k"), Mebibytes{2});
    EXPECT_EQ(parse_memory("65536T"), max_memory);
    for (const char* text : {"", ".", "G", "lots", "-1", "100B", "1.2.3", "1,5G", "65537T", "99999999999999999999"}) {
        EXPECT_FALSE(parse_memory(text)) << text;
    }
}

TEST(Memory, ReadsBackWhatItPrints) {
    for (const Mebibytes size : {Mebibytes{1 << 30}, Mebibytes{3 << 29}, max_memory})
        EXPECT_EQ(parse_memory(format_memory(size)), size);
    EXPECT_FALSE(parse_memory("65P"));
}

TEST(Count, TakesOnlyTheGivenSuffixesAndSaturates) {
    EXPECT_EQ(parse_scaled("2K", "km", 4096), 2048);
    EXPECT_EQ(parse_scaled("1m", "km", 4096), 4097);
    EXPECT_EQ(parse_scaled("99999999999999999999", "", 10), 11);
    for (const char* text : {"", "k", "-1", "1g", "1km"})
        EXPECT_EQ(parse_scaled(text, "km", 4096), std::nullopt) << text;
}

TEST(Memory, PrintsInTheLargestExactUnit) {
    EXPECT_EQ(format_memory(Mebibytes{0}), "0");
    EXPECT_EQ(format_memory(Mebibytes{512}), "512M");
    EXPECT_EQ(format_memory(Mebibytes{1280}), "1280M");
    EXPECT_EQ(format_memory(Mebibytes{1536}), "1.50G");
    EXPECT_EQ(format_memory(Mebibytes{2048}), "2G");
    EXPECT_EQ(format_memory(Mebibytes{1'572'864}), "1.50T");
}

TEST(Gres, TellsATypeFromACount) {
    EXPECT_THAT(parse_gres("gpu,gpu:2,gpu:2080ti,gres:gpu:1g.5gb:3,bandwidth:4K").value(),
                ElementsAre(Gres{"gpu", "", 1}, Gres{"gpu", "", 2}, Gres{"gpu", "2080ti", 1}, Gres{"gpu", "1g.5gb", 3},
                            Gres{"bandwidth", "", 4096}));
    EXPECT_THAT(parse_gres("NONE").value(), ElementsAre());
    for (const char* text : {"gpu:", "gpu::1", "gpu:a:1:1", "gpu:a:b", "gpu:-1", "gpu=1", "gpu,", "gpu:99999t"}) {
        EXPECT_FALSE(parse_gres(text)) << text;
    }
}

TEST(Gres, GpuOptionsLeaveTheNameOut) {
    EXPECT_EQ(format_gres(parse_gpus("2,V100:3").value()), "gpu:2,gpu:V100:3");
    EXPECT_FALSE(parse_gpus("gpu:V100:3"));
}

TEST(Licences, AddUp) {
    EXPECT_THAT(parse_licences("matlab:2,ansys@db,matlab").value(),
                ElementsAre(Licence{"matlab", 3}, Licence{"ansys@db", 1}));
    for (const char* text : {"matlab:", "matlab:-1", ":2"}) EXPECT_FALSE(parse_licences(text)) << text;
}

}  // namespace
}  // namespace berth
