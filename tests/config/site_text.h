/// Sites from text, and parts of them as text, for tests to compare.
#pragma once

#include <gmock/gmock.h>

#include "config/load.h"
#include "support/results.h"
#include "syntax/hostlist.h"

namespace berth {

inline Site site_of(std::string_view text) {
    auto loaded = parse_site(text);
    if (!loaded) ADD_FAILURE() << loaded.error().message;
    return loaded.value().site;
}

inline const Node& node_of(const Site& site, std::string_view name) { return site[site.find_node(name).value()]; }

inline const Partition& partition_of(const Site& site, std::string_view name) {
    return site[site.find_partition(name).value()];
}

inline std::string members_of(const Site& site, std::string_view partition) {
    std::vector<std::string> names;
    for (const NodeIndex node : partition_of(site, partition).nodes) names.push_back(site[node].name);
    return fold_hostlist(names);
}

}  // namespace berth
