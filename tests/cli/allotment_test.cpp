#include "cli/berth/allotment.h"

#include <gmock/gmock.h>

#include "cli/berth/outer_slurm.h"
#include "cli/fixtures.h"
#include "config/load.h"

namespace berth::cli {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Variables variables_of(std::initializer_list<std::string_view> entries) {
    Variables variables{""};
    for (const std::string_view entry : entries) variables.put(entry);
    return variables;
}

Result<Allotment> job_with(std::string_view cpus, std::string_view more = "UNRELATED=1") {
    return read_allotment(variables_of(
        {"SLURM_JOB_ID=7", "SLURM_JOB_NODELIST=c[1-2]", "SLURM_JOB_CPUS_PER_NODE=" + std::string{cpus}, more}));
}

/// Each has 16 CPUs and two GPUs. The job has both of c1's, and one of c2's.
constexpr std::string_view two_nodes =
    "Welcome to the site\n"
    "berth-scout|c2|shared|1|NodeName=rack2 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=64000 "
    "Gres=gpu:V100:2\n"
    "berth-scout|c1|shared|2|NodeName=rack1 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=64000 "
    "Gres=gpu:V100:2\n";

Result<InnerSite> planned(const Result<Allotment>& allotment, std::string_view scouted = two_nodes) {
    return plan_site(*allotment, BERTH_TRY(read_sightings(scouted, "/state")), {"rack1", 40000, {{"c1", "10.0.0.1"}}});
}

Site site_of(const Result<Allotment>& allotment) { return parse_site(planned(allotment)->configuration).value().site; }

TEST(Allotment, ANodeOffersTheLesserOfWhatItHasAndWhatWasAllotted) {
    const Site site = site_of(job_with("64,3", "SLURM_MEM_PER_CPU=2000"));
    EXPECT_EQ(site.nodes[0].cpus, 16);
    EXPECT_EQ(site.nodes[0].threads_per_core, 2);
    EXPECT_EQ(site.nodes[0].memory, Mebibytes{64000});
    EXPECT_EQ(site.nodes[1].cpus, 3);
    EXPECT_EQ(site.nodes[1].memory, Mebibytes{6000});
    EXPECT_EQ(site.defaults.memory_per_cpu, Mebibytes{2000});
    EXPECT_THAT(planned(job_with("64,3"))->notes[0], testing::EndsWith("than Slurm has allotted on c1"));
}

TEST(Allotment, MemoryMayBeAllottedByNodeOrByGpuOrWhole) {
    EXPECT_EQ(site_of(job_with("4(x2)", "SLURM_MEM_PER_NODE=500")).nodes[1].memory, Mebibytes{500});
    EXPECT_EQ(site_of(job_with("4(x2)", "SLURM_MEM_PER_GPU=500")).nodes[0].memory, Mebibytes{1000});
    EXPECT_EQ(site_of(job_with("4(x2)", "SLURM_MEM_PER_NODE=0")).nodes[0].memory, Mebibytes{64000});
}

TEST(Allotment, GpusAreOfferedOnlyWhereAllThatShowAreTheJobs) {
    const Site site = site_of(job_with("4(x2)"));
    EXPECT_EQ(site.nodes[0].gres.at(0).gres.count, 2);
    EXPECT_TRUE(site.nodes[1].gres.empty());
    EXPECT_THAT(planned(job_with("4(x2)"))->notes, ElementsAre(HasSubstr("no GPUs are offered on c2,")));
}

TEST(Allotment, HostsAreCalledAtSlurmsAddressesOrElseByTheirNames) {
    const Site site = site_of(job_with("4(x2)"));
    EXPECT_EQ(site.controller_address, "10.0.0.1");
    EXPECT_EQ(site.controller_port, 40000);
    EXPECT_EQ(site.nodes[1].hostname, "rack2");
    EXPECT_EQ(site.nodes[1].address, "rack2");
}

TEST(Allotment, BadVariablesAreNamed) {
    EXPECT_THAT(error_of(read_allotment(variables_of({}))), HasSubstr("SLURM_JOB_ID is not set"));
    EXPECT_THAT(error_of(job_with("4(x2)", "BERTH_HOST=c1")), HasSubstr("one of Berth's"));
    EXPECT_THAT(error_of(job_with("4(x2)", "SLURM_JOB_NODELIST=c[1")), HasSubstr("SLURM_JOB_NODELIST"));
    EXPECT_THAT(error_of(job_with("4(x2)", "SLURM_MEM_PER_CPU=lots")), HasSubstr("SLURM_MEM_PER_CPU"));
    for (const char* const cpus : {"", "4", "4(x3)", "4(x)", "4(x2", "0,4", "4(x4000000000)"})
        EXPECT_THAT(error_of(job_with(cpus)), HasSubstr("SLURM_JOB_CPUS_PER_NODE")) << cpus;
}

TEST(Allotment, NodesThatCannotServeAreNamed) {
    const auto fault = [](std::string_view scouted) { return error_of(planned(job_with("4(x2)"), scouted)); };
    EXPECT_EQ(fault("berth-scout|c2|missing||NodeName=c2"), "/state is not shared with c2");
    EXPECT_EQ(fault("berth-scout|c2|unlocked||NodeName=c2"), "c2 does not see the lock on /state");
    EXPECT_EQ(fault("berth-scout|c1|shared||NodeName=c1"), "Slurm's srun brought no word from c2");
    EXPECT_EQ(fault("berth-scout|c1|shared||NodeName=box\nberth-scout|c2|shared||NodeName=box"),
              "the nodes c1 and c2 have one host name, box");
    EXPECT_THAT(fault("berth-scout|c1|sha"), HasSubstr("damaged"));
}

TEST(OuterSlurm, ItsJobsVariablesGoAndThoseThatFindItStay) {
    EXPECT_THAT(outer_variables(variables_of({"SLURM_JOB_ID=7", "SLURM_CONF=/etc/slurm.conf", "SBATCH_ACCOUNT=a",
                                              "HOME=/", "SLURM_;reboot=1", "CUDA_VISIBLE_DEVICES=1"})),
                ElementsAre("SBATCH_ACCOUNT", "SLURM_JOB_ID"));
    EXPECT_THAT(outer_variables(variables_of({"SLURM_GPUS_ON_NODE=1", "CUDA_VISIBLE_DEVICES=1"})),
                ElementsAre("CUDA_VISIBLE_DEVICES", "SLURM_GPUS_ON_NODE"));
}

}  // namespace
}  // namespace berth::cli
