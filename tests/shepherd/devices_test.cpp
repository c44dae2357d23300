#include "shepherd/devices.h"

#include <gmock/gmock.h>

namespace berth {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

IndexSet set_of(std::initializer_list<std::uint32_t> numbers) {
    IndexSet set;
    for (const std::uint32_t number : numbers) set.insert(number);
    return set;
}

/// Five GPUs. No node has the first, and n2 numbers its two against the driver's order.
class TwoNodes : public testing::Test {
protected:
    TwoNodes() {
        fit("n1", {{1, "/dev/null"}, {2, "/dev/zero"}});
        fit("n2", {{4, "/dev/random"}, {3, "/dev/urandom"}});
    }

    void fit(const char* node, std::initializer_list<std::pair<std::uint32_t, const char*>> gpus) {
        proto::Fittings& fitted = fittings.emplace_back();
        fitted.set_node(node);
        for (const auto& [ordinal, file] : gpus) {
            proto::Fittings::Device& device = *fitted.add_devices();
            device.set_name("gpu");
            device.set_number(fitted.devices_size() - 1);
            device.set_ordinal(ordinal);
            device.add_files(file);
        }
    }

    void hold(const char* node, std::initializer_list<std::uint32_t> gpus) {
        shares.push_back({.node = node, .gres = {{.gres = {"gpu"}, .numbers = set_of(gpus)}}});
    }

    std::vector<std::uint32_t> shown(const char* node, std::uint32_t gpu, bool are_others_hidden) const {
        return HostDevices{fittings, shares}.as_driver_counts(node, set_of({gpu}), are_others_hidden).to_vector();
    }

    std::vector<proto::Fittings> fittings;
    std::vector<NodeShare> shares;
};

TEST_F(TwoNodes, AJobIsKeptFromWhatItDoesNotHoldOnEither) {
    hold("n1", {0, 1});
    EXPECT_THAT((HostDevices{fittings, shares}.of_others()),
                UnorderedElementsAre(*device_at("/dev/random"), *device_at("/dev/urandom")));
    hold("n2", {0});
    EXPECT_THAT((HostDevices{fittings, shares}.of_others()), ElementsAre(*device_at("/dev/urandom")));
}

TEST_F(TwoNodes, AnUnfencedJobIsShownItsGpusPlaceOnTheHost) {
    hold("n2", {0});
    EXPECT_THAT(shown("n2", 0, false), ElementsAre(4));
}

TEST_F(TwoNodes, AFencedJobIsShownItsPlaceAmongThoseThatItCanOpen) {
    hold("n2", {0, 1});
    EXPECT_THAT(shown("n2", 0, true), ElementsAre(2));
    EXPECT_THAT(shown("n2", 1, true), ElementsAre(1));
    hold("n1", {1});
    EXPECT_THAT(shown("n2", 1, true), ElementsAre(2));
}

TEST_F(TwoNodes, AnEmulatedNodeKeepsItsNumbers) { EXPECT_THAT(shown("elsewhere", 7, false), ElementsAre(7)); }

}  // namespace
}  // namespace berth
