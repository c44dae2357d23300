#include "config/site_text.h"
#include "support/scratch_folder.h"

namespace berth {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Files : public testing::Test, public ScratchFolder {
protected:
    Result<RunnableSite> load(std::string_view slurm_conf) const { return load_site(write("slurm.conf", slurm_conf)); }
};

TEST_F(Files, IncludeReadsAFileInPlace) {
    write("m3-nodes.conf", "NodeName=n1\nINCLUDE \"" + write("more.conf", "NodeName=n2") + "\"");
    const Site site = load("ClusterName=m3\nNodeName=DEFAULT CPUs=4\ninclude %c-nodes.conf # all of them").value().site;
    EXPECT_EQ(node_of(site, "n2").cpus, 4);
}

TEST_F(Files, AnErrorNamesTheIncludedFile) {
    write("nodes.conf", "\nNodeName=n1 CPUs=0");
    EXPECT_THAT(failure_of(load("Include nodes.conf")), HasSubstr("nodes.conf:2: CPUs"));
    EXPECT_THAT(failure_of(load("\nInclude /nowhere/nodes.conf")),
                AllOf(HasSubstr("slurm.conf:2: Include: /nowhere/nodes.conf"), HasSubstr("\"Include nodes.conf\"")));
    EXPECT_THAT(failure_of(load("# nothing")), HasSubstr("sets nothing"));
}

TEST_F(Files, IncludesThatNeverEndAreRefused) {
    EXPECT_THAT(failure_of(load("Include slurm.conf")), HasSubstr("16 deep"));

    write("15", "KillWait=1");
    for (int i = 0; i < 15; ++i) {
        const std::string line = "Include " + std::to_string(i + 1) + "\n";
        write(std::to_string(i), std::string{line}.append(line).append(line));
    }
    EXPECT_THAT(failure_of(load("Include 0")), HasSubstr("4096 files"));
}

TEST_F(Files, GresConfSaysWhichResourcesAreDevices) {
    write("gres.conf", "NodeName=n1,elsewhere Name=tpu File=/dev/accel[0-1]\nName=bandwidth Count=4G");
    const RunnableSite loaded = load("NodeName=n[1-2] Gres=gpu:a:1,tpu:2,bandwidth:4G").value();
    const auto numbered = [&](const char* node) {
        std::vector<bool> flags;
        for (const NodeGres& item : node_of(loaded.site, node).gres) flags.push_back(item.numbered);
        return flags;
    };
    EXPECT_THAT(numbered("n1"), ElementsAre(true, true, false));
    EXPECT_THAT(numbered("n2"), ElementsAre(true, false, false));
    EXPECT_THAT(loaded.site.gres_types, ElementsAre("gpu", "tpu", "bandwidth"));
    EXPECT_THAT(loaded.warnings, IsEmpty());
}

TEST_F(Files, GresConfIsHeldAgainstSlurmConf) {
    write("gres.conf", "Name=gpu File=/dev/nvidia0\nName=gpu File=/dev/nvidia1");
    EXPECT_THAT(load("NodeName=n[1-2] Gres=gpu:4").value().warnings,
                ElementsAre(AllOf(HasSubstr("only 2"), HasSubstr("n[1-2]"))));
    write("gres.conf", "Name=gpu File=/dev/nvidia[0-1] Count=3");
    EXPECT_THAT(failure_of(load("NodeName=n Gres=gpu:3")), HasSubstr("gres.conf:1: Count"));
}

TEST_F(Files, EachGuardNeedsItsOwnWaiver) {
    constexpr std::string_view guarded = "JobSubmitPlugins=lua\nPartitionName=p AllocNodes=login";
    write("berth.conf", "waive=jobsubmitplugins");
    EXPECT_THAT(failure_of(load(guarded)), HasSubstr("\"Waive=AllocNodes\""));

    write("berth.conf", "Waive=JobSubmitPlugins\nWaive=AllocNodes\nReservationDepth=5");
    const RunnableSite loaded = load(guarded).value();
    EXPECT_EQ(loaded.warnings.size(), 2);
    EXPECT_EQ(loaded.site.reservation_depth, 5);

    write("berth.conf", "ReservationDept=5");
    EXPECT_THAT(failure_of(load(guarded)), AllOf(HasSubstr("berth.conf:1"), HasSubstr("ReservationDepth?")));
}

}  // namespace
}  // namespace berth
