#include <cstdlib>

#include <gmock/gmock.h>

#include "config/site_text.h"
#include "hardware/fitting.h"
#include "hardware/names.h"
#include "hardware/survey.h"
#include "support/scratch_folder.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// A machine as hwloc and NVML describe it, and nodes that are configured on it.
class Machine : public testing::Test, public ScratchFolder {
protected:
    /// Two sockets of three cores. As on Linux, the second threads are numbered after all the first.
    Machine() {
        ::setenv("HWLOC_SYNTHETIC", "pack:2 core:3 pu:2(indexes=core:pack)", 1);
        hardware = find_processors().value();
        ::unsetenv("HWLOC_SYNTHETIC");
        hardware.set_memory(8000);
        ::setenv("BERTH_FAKE_GPUS", (path() + "/gpus").c_str(), 1);
    }

    void install_gpus(std::string_view lines) {
        write("gpus", lines);
        hardware.MergeFrom(find_gpus(BERTH_FAKE_NVML));
    }

    std::vector<Fit> fit_all(std::string_view slurm_conf) const {
        return fit_nodes(hardware, load_site(write("slurm.conf", slurm_conf)).value().site.nodes,
                         [](const std::string& file) { return !file.ends_with("9"); });
    }

    Fit fit(const std::string& claims) const { return fit_all("NodeName=n " + claims).at(0); }

    static std::vector<std::string> devices_of(const Fit& fit) {
        std::vector<std::string> lines;
        for (const auto& device : fit.fittings->devices())
            lines.push_back(device.name() + std::to_string(device.number()) + "=" + device.files(0));
        return lines;
    }

    static std::vector<std::uint32_t> ordinals_of(const Fit& fit) {
        std::vector<std::uint32_t> ordinals;
        for (const auto& device : fit.fittings->devices()) ordinals.push_back(device.ordinal());
        return ordinals;
    }

    proto::Hardware hardware;
};

TEST_F(Machine, CpusAreNumberedBySocketThenCoreThenThread) {
    const proto::Fittings whole = *fit("Sockets=2 CoresPerSocket=3 ThreadsPerCore=2").fittings;
    EXPECT_THAT(whole.cpus(), ElementsAre(0, 6, 1, 7, 2, 8, 3, 9, 4, 10, 5, 11));
    EXPECT_EQ(whole.threads_per_core(), 2);
    EXPECT_EQ(whole.cores_per_socket(), 3);
}

TEST_F(Machine, ASmallerClaimKeepsItsShape) {
    EXPECT_THAT(fit("Sockets=2 CoresPerSocket=2 ThreadsPerCore=1").fittings->cpus(), ElementsAre(0, 1, 3, 4));
    EXPECT_THAT(fit("CPUs=5").fittings->cpus(), ElementsAre(0, 1, 2, 3, 4));
    EXPECT_THAT(fit("CPUs=8").fittings->cpus(), ElementsAre(0, 6, 1, 7, 2, 8, 3, 9));

    const proto::Fittings by_cores = *fit("CPUs=6 Sockets=2 CoresPerSocket=3 ThreadsPerCore=2").fittings;
    EXPECT_THAT(by_cores.cpus(), ElementsAre(0, 1, 2, 3, 4, 5));
    EXPECT_EQ(by_cores.threads_per_core(), 1);
}

TEST_F(Machine, ALargerClaimIsAFault) {
    EXPECT_EQ(fit("CPUs=13").fault, "Low socket*core*thread count (found 12, configured 13)");
    EXPECT_EQ(fit("RealMemory=8001").fault, "Low RealMemory (found 8000, configured 8001)");
    EXPECT_THAT(fit("CPUs=12 RealMemory=8000").fault, IsEmpty());
}

TEST_F(Machine, NodesOfOneHostShareItOut) {
    const std::vector<Fit> fits = fit_all("NodeName=n[1-2] CoresPerSocket=3 ThreadsPerCore=2 RealMemory=5000");
    EXPECT_THAT(fits[1].fittings->cpus(), ElementsAre(3, 9, 4, 10, 5, 11));
    EXPECT_THAT(fits[0].fault, IsEmpty());
    EXPECT_THAT(fits[1].fault, HasSubstr("found 3000"));
}

TEST_F(Machine, GpusWithoutFilesAreFoundByType) {
    install_gpus("2 NVIDIA A100-SXM4-80GB\n0 NVIDIA A10\n1 NVIDIA A100-SXM4-80GB");
    const Fit both = fit("Gres=gpu:a10:1,gpu:A100:2");
    EXPECT_THAT(both.fault, IsEmpty());
    EXPECT_THAT(devices_of(both), ElementsAre("gpu0=/dev/nvidia0", "gpu1=/dev/nvidia2", "gpu2=/dev/nvidia1"));
    EXPECT_THAT(both.features, ElementsAre("A10", "A100", "A100-80G"));
    EXPECT_THAT(fit("Gres=gpu:3").fault, IsEmpty());
    EXPECT_THAT(fit("Gres=gpu:V100:1").fault, HasSubstr("(0 < 1): it has a NVIDIA A100"));
    EXPECT_EQ(node_line(hardware, "g"),
              "NodeName=g Sockets=2 CoresPerSocket=3 ThreadsPerCore=2 RealMemory=8000 Gres=gpu:A100:2,gpu:A10:1 "
              "Features=A100,A100-80G,A10");
}

TEST_F(Machine, AGpusOrdinalIsItsPlaceOnTheHost) {
    install_gpus("1 Tesla T4\n0 NVIDIA A100-SXM4-80GB");
    EXPECT_THAT(ordinals_of(fit("Gres=gpu:a100:1,gpu:t4:1")), ElementsAre(1, 0));
    EXPECT_THAT(ordinals_of(fit_all("NodeName=n[1-2] Gres=gpu:1").at(1)), ElementsAre(1));
}

TEST_F(Machine, WithoutNvmlAnOrdinalComesFromTheFileOrTheOrderOfClaims) {
    write("gres.conf", "Name=gpu File=/dev/nvidia[2-3]");
    EXPECT_THAT(ordinals_of(fit("Gres=gpu:2")), ElementsAre(2, 3));
    write("gres.conf", "Name=gpu File=/dev/dri/renderD[127-128]");
    EXPECT_THAT(ordinals_of(fit("Gres=gpu:2")), ElementsAre(0, 1));
}

TEST_F(Machine, ALostGpuIsAFaultEvenIfItsFileRemains) {
    install_gpus("0 Tesla T4\n1 lost");
    EXPECT_EQ(fit("Gres=gpu:2").fault, "gres/gpu count reported lower than configured (1 < 2): NVML: GPU is lost");
    write("gres.conf", "Name=gpu File=/dev/nvidia[0-1]");
    EXPECT_THAT(fit("Gres=gpu:2").fault, HasSubstr("/dev/nvidia1 is unknown to NVML"));
}

TEST_F(Machine, FilesNeedNoNvml) {
    write("gres.conf", "Name=gpu File=/dev/dri/renderD128\nName=fpga File=/dev/fpga[8-9]");
    EXPECT_THAT(devices_of(fit("Gres=gpu:1")), ElementsAre("gpu0=/dev/dri/renderD128"));
    EXPECT_THAT(fit("Gres=gpu:1,fpga:2").fault, HasSubstr("(1 < 2): /dev/fpga9 is missing"));
}

TEST_F(Machine, NvmlSaysWhyItFindsNothing) {
    EXPECT_EQ(find_gpus(BERTH_FAKE_NVML).gpu_fault(), "NVML: Driver Not Loaded");
    EXPECT_EQ(find_gpus("libnot-there.so").gpu_fault(), "NVML is not installed");
    EXPECT_EQ(find_gpus("libm.so.6").gpu_fault(), "NVML lacks nvmlInit_v2");
}

TEST(Names, OneIntelModelSpansThreeGenerations) {
    EXPECT_EQ(generation_of({"GenuineIntel", 6, 85, 4}), "skylake");
    EXPECT_EQ(generation_of({"GenuineIntel", 6, 85, 7}), "cascadelake");
    EXPECT_EQ(generation_of({"GenuineIntel", 6, 85, 11}), "cooperlake");
    EXPECT_EQ(generation_of({"AuthenticAMD", 25, 17, 1}), "zen4");
    EXPECT_EQ(generation_of({"AuthenticAMD", 6, 85, 4}), "");
}

TEST(Names, AGpuGoesByItsModel) {
    EXPECT_THAT(gpu_features("Tesla V100-SXM2-16GB"), ElementsAre("V100", "V100-16G"));
    EXPECT_THAT(gpu_features("NVIDIA H100 80GB HBM3"), ElementsAre("H100", "H100-80G"));
    EXPECT_THAT(gpu_features("NVIDIA GeForce RTX 2080 Ti"), ElementsAre("RTX2080Ti"));
    EXPECT_THAT(gpu_features("NVIDIA RTX 6000 Ada Generation"), ElementsAre("RTX6000Ada"));
}

}  // namespace
}  // namespace berth
