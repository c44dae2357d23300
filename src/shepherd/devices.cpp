#include "shepherd/devices.h"

#include <algorithm>
#include <set>

namespace berth {
namespace {

using Fitted = proto::Fittings::Device;

bool holds(std::span<const NodeShare> shares, const std::string& node, const Fitted& fitted) {
    const auto share = std::ranges::find(shares, node, &NodeShare::node);
    return share != shares.end() && std::ranges::any_of(share->gres, [&](const GresUse& use) {
               return use.gres.name == fitted.name() && use.numbers.contains(fitted.number());
           });
}

/// What `add` gives for the devices that the job does not hold, and for none that it does. Sorted.
template <class Key>
std::vector<Key> keys_of_others(const HostDevices& host, const auto& add) {
    std::set<Key> own;
    std::set<Key> others;
    for (const proto::Fittings& node : host.fittings) {
        for (const Fitted& fitted : node.devices()) add(fitted, holds(host.shares, node.node(), fitted) ? own : others);
    }
    std::vector<Key> keys;
    std::ranges::set_difference(others, own, std::back_inserter(keys));
    return keys;
}

/// An agent of an earlier release gives none.
std::uint32_t ordinal_of(const Fitted& gpu) { return gpu.has_ordinal() ? gpu.ordinal() : gpu.number(); }

}  // namespace

std::vector<Device> HostDevices::of_others() const {
    return keys_of_others<Device>(*this, [](const Fitted& fitted, std::set<Device>& devices) {
        for (const std::string& file : fitted.files()) {
            if (const auto device = device_at(file)) devices.insert(*device);
        }
    });
}

IndexSet HostDevices::as_driver_counts(const std::string& node, const IndexSet& gpus, bool are_others_hidden) const {
    const auto here = std::ranges::find(fittings, node, &proto::Fittings::node);
    if (here == fittings.end()) return gpus;
    const auto add = [](const Fitted& fitted, std::set<std::uint32_t>& ordinals) {
        if (fitted.name() == "gpu") ordinals.insert(ordinal_of(fitted));
    };
    const auto hidden = are_others_hidden ? keys_of_others<std::uint32_t>(*this, add) : std::vector<std::uint32_t>{};
    IndexSet counted;
    for (const Fitted& fitted : here->devices()) {
        if (fitted.name() != "gpu" || !gpus.contains(fitted.number())) continue;
        const std::uint32_t ordinal = ordinal_of(fitted);
        counted.insert(ordinal -
                       static_cast<std::uint32_t>(std::ranges::lower_bound(hidden, ordinal) - hidden.begin()));
    }
    return counted;
}

}  // namespace berth
