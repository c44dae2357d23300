/// The NodeName, NodeSet and DownNodes lines of slurm.conf.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "config/keys.h"
#include "model/site.h"

namespace berth::config {

/// Turns the value of a Nodes= key into nodes.
class NodeNames {
public:
    /// `future` names the nodes that are defined but not yet part of the site.
    NodeNames(const Site& site, std::set<std::string> future) : site_{site}, future_{std::move(future)} {}

    /// `text` is a host list, which may also hold "ALL" and the names of sets. The result is ascending.
    Result<std::vector<NodeIndex>> resolve(Text text) const;

    /// Reads a NodeSet line.
    Result<> define_set(const Line& line, Report& report);

private:
    const Site& site_;
    std::set<std::string> future_;
    std::map<std::string, std::vector<NodeIndex>> sets_;
};

/// Fills `site.nodes` from the NodeName lines. The result refers to `site`.
Result<NodeNames> read_nodes(std::span<const Line> lines, Site& site, Report& report);

Result<> read_down_nodes(const Line& line, const NodeNames& names, Site& site, Report& report);

Result<> check_node_name(const std::string& name);

}  // namespace berth::config
