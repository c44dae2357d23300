#include "config/site_text.h"
#include "model/directory.h"

namespace berth {
namespace {

using std::chrono::days;
using testing::ElementsAre;
using testing::IsEmpty;

Site example(const std::string& name) {
    const RunnableSite loaded = load_site(BERTH_SOURCE_DIR "/examples/" + name + "/slurm.conf").value();
    EXPECT_THAT(loaded.warnings, IsEmpty());
    return loaded.site;
}

TEST(Examples, MonashHasItsMixOfHardware) {
    const Site site = example("monash-m3");
    EXPECT_EQ(std::ranges::count(site.nodes, false, &Node::only_transfers), 152);
    EXPECT_EQ(members_of(site, "comp"),
              "m3a[000-021],m3c[000-012],m3d[000-012],m3h[000-013],m3i[000-051],m3j[000-005]");
    EXPECT_TRUE(partition_of(site, "comp").is_default);
    EXPECT_EQ(partition_of(site, "short").max_time, 30min);

    const Node& dgx = node_of(site, "dgx001");
    EXPECT_EQ(dgx.cpus, 40);
    EXPECT_EQ(dgx.memory, Mebibytes{512} * 1024);
    EXPECT_THAT(dgx.features, ElementsAre("broadwell", "V100-32G"));
    EXPECT_THAT(dgx.gres, ElementsAre(NodeGres{{"gpu", "V100", 8}, true, *expand_hostlist("/dev/nvidia[0-7]")}));
}

TEST(Examples, MonashLetsAnyoneUseItsFourQos) {
    const Site site = example("monash-m3");
    const Directory directory{site.first_accounts};
    EXPECT_THAT(directory.effective(*directory.find({site.default_account})).qos,
                ElementsAre("irq", "normal", "rtq", "shortq"));

    const auto terms = [&](const std::string& name) {
        const Qos& qos = directory.qos.at(name);
        const auto limit = [&](LimitKind kind, std::string_view tres) {
            return find_limit(qos.limits, kind, tres).value_or(-1);
        };
        return std::vector<std::int64_t>{limit(LimitKind::MaxWall, tres_jobs), limit(LimitKind::MaxTresPerUser, "cpu"),
                                         limit(LimitKind::MaxTresPerUser, "gres/gpu"), qos.priority,
                                         std::ssize(qos.preempts)};
    };
    EXPECT_THAT(terms("normal"), ElementsAre(days{7} / 1min, 200, 4, 50, 0));
    EXPECT_THAT(terms("rtq"), ElementsAre(48h / 1min, 36, 4, 200, 1));
    EXPECT_THAT(terms("shortq"), ElementsAre(30, 280, 10, 250, 1));
    EXPECT_THAT(terms("irq"), ElementsAre(days{7} / 1min, -1, -1, 200, 0));
}

TEST(Examples, SmuHasEveryNodeUnderItsSpine) {
    const Site site = example("smu-m3");
    EXPECT_EQ(site.switches.back().nodes.size(), site.nodes.size());
}

TEST(Examples, SmuSplitsItsNodesByTimeLimit) {
    const Site site = example("smu-m3");
    EXPECT_EQ(site.nodes.size(), 186);
    std::vector<std::tuple<std::string, std::size_t, Duration>> partitions;
    partitions.reserve(site.partitions.size());
    for (const Partition& partition : site.partitions)
        partitions.emplace_back(partition.name, partition.nodes.size(), partition.max_time);
    const decltype(partitions) expected{{"dev", 4, 2h},
                                        {"htc", 20, days{1}},
                                        {"standard-s", 124, days{1}},
                                        {"standard-l", 20, days{7}},
                                        {"dtn", 2, days{7}},
                                        {"highmem", 8, days{5}},
                                        {"gpu-dev", 3, 2h},
                                        {"vdi", 5, unlimited},
                                        {"transfer", 2, unlimited}};
    EXPECT_EQ(partitions, expected);
    EXPECT_TRUE(partition_of(site, "standard-s").is_default);
    EXPECT_EQ(members_of(site, "transfer"), members_of(site, "dtn"));
    EXPECT_EQ(site.status_file, "/hpc/motd/m3_queue_status");
}

}  // namespace
}  // namespace berth
