#include "config/topology.h"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/core.h>

#include "config/values.h"
#include "syntax/hostlist.h"

namespace berth::config {
namespace {

constexpr std::size_t max_switches = 16384;
constexpr std::uint32_t max_levels = 32;

struct Draft : Switch {
    const Pair* head = nullptr;
    std::vector<std::string> node_names;
    std::vector<std::string> children;
    enum class Progress : std::uint8_t { Unseen, Open, Done } progress = Progress::Unseen;
};

Outcome read_name(Text text, Draft& draft) {
    if (text.empty() || text.find_first_of(" \t,[]") != text.npos)
        return fail(fmt::format("\"{}\" is not the name of one switch", text));
    draft.name = text;
    return {};
}

Outcome read_children(Text text, Draft& draft) {
    draft.switches = text;
    return set(draft.children, expand_hostlist(text));
}

constexpr auto keys = std::to_array<Key<Draft>>({
    {"SwitchName", read_name},
    {"Nodes", [](Text v, Draft& d) { return set(d.node_names, expand_hostlist(v)); }},
    {"Switches", read_children},
    {"LinkSpeed", [](Text v, Draft& d) { return set(d.link_speed, number(v)); }},
});

class Tree {
public:
    Tree(const Site& site, Report& report) : site_{site}, report_{report} {}

    Result<> add(const Line& line) {
        Draft draft{{}, line.data()};
        BERTH_TRY(read_pairs(line, keys, "switch", draft, report_));
        if (draft.name.empty()) return fail_at(line[0], {"a line of topology.conf needs a SwitchName"});
        if (draft.node_names.empty() == draft.children.empty())
            return fail_at(line[0], {fmt::format("{} needs either Nodes or Switches, and not both", draft.name)});
        if (!places_.emplace(draft.name, drafts_.size()).second)
            return fail_at(line[0], {fmt::format("{} is already defined", draft.name)});
        if (drafts_.size() == max_switches)
            return fail_at(line[0], {fmt::format("a site may have {} switches at most", max_switches)});
        find_nodes(draft);
        drafts_.push_back(std::move(draft));
        return {};
    }

    Result<std::vector<Switch>> finish() {
        for (Draft& draft : drafts_) BERTH_TRY(gather(draft, 0));
        remark_on_strays();
        return std::vector<Switch>{drafts_.begin(), drafts_.end()};
    }

private:
    void find_nodes(Draft& leaf) {
        std::vector<std::string> unknown;
        for (std::string& name : std::exchange(leaf.node_names, {})) {
            if (const auto node = site_.find_node(name))
                leaf.nodes.push_back(*node);
            else
                unknown.push_back(std::move(name));
        }
        if (unknown.empty()) return;
        report_.remarks.push_back(fmt::format("{}: switch {}: no NodeName line defines {}", leaf.head->place, leaf.name,
                                              fold_hostlist(unknown)));
    }

    /// Works out a switch's level and nodes from those beneath it.
    Result<> gather(Draft& draft, std::uint32_t depth) {
        if (draft.progress == Draft::Progress::Done) return {};
        if (std::exchange(draft.progress, Draft::Progress::Open) == Draft::Progress::Open)
            return fail_at(*draft.head, {fmt::format("{} is beneath itself", draft.name)});
        const Error too_deep{fmt::format("a tree may have {} levels at most", max_levels)};
        if (depth >= max_levels) return fail_at(*draft.head, too_deep);
        for (const std::string& name : draft.children) {
            const auto place = places_.find(name);
            if (place == places_.end())
                return fail_at(*draft.head,
                               {fmt::format("{} has the switch {}, which no line defines", draft.name, name)});
            Draft& child = drafts_[place->second];
            BERTH_TRY(gather(child, depth + 1));
            draft.level = std::max(draft.level, child.level + 1);
            draft.nodes.insert(draft.nodes.end(), child.nodes.begin(), child.nodes.end());
        }
        if (draft.level >= max_levels) return fail_at(*draft.head, too_deep);
        std::ranges::sort(draft.nodes);
        draft.nodes.erase(std::ranges::unique(draft.nodes).begin(), draft.nodes.end());
        draft.progress = Draft::Progress::Done;
        return {};
    }

    void remark_on_strays() {
        std::vector<bool> is_wired(site_.nodes.size());
        for (const Draft& draft : drafts_) {
            for (const NodeIndex node : draft.nodes) is_wired[std::to_underlying(node)] = true;
        }
        std::vector<std::string> strays;
        for (std::size_t node = 0; node < is_wired.size(); ++node) {
            if (!is_wired[node]) strays.push_back(site_.nodes[node].name);
        }
        if (strays.empty() || drafts_.empty()) return;
        report_.remarks.push_back(fmt::format("{}: no switch has {}", drafts_[0].head->place, fold_hostlist(strays)));
    }

    const Site& site_;
    Report& report_;
    std::vector<Draft> drafts_;
    std::map<std::string, std::size_t> places_;
};

}  // namespace

Result<> read_topology(std::span<const Line> lines, Site& site, Report& report) {
    Tree tree{site, report};
    for (const Line& line : lines) BERTH_TRY(tree.add(line));
    site.switches = BERTH_TRY(tree.finish());
    return {};
}

}  // namespace berth::config
