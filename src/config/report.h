/// What Berth makes of each key in a configuration.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace berth::config {

/// From best to worst.
enum class Support : std::uint8_t {
    Honoured,
    NotNeeded,
    Unsupported,
    Guard,  // Unsupported, and it guards access or a limit: Berth starts only if it is waived.
};

struct Judgement {
    Support support = Support::Honoured;
    std::string why;
};

/// A key as the configuration uses it. Of several uses, this is the first of the worst.
struct Finding {
    std::string_view scope;  // "node", "partition" and the like. Empty for the whole cluster.
    std::string_view key;    // In its usual spelling.
    Judgement judgement;
    std::string place;
    bool waived = false;

    /// "ClusterName", "partition MaxTime".
    std::string title() const;
    bool stops_start() const { return judgement.support == Support::Guard && !waived; }
};

struct Report {
    std::vector<Finding> findings;
    std::vector<std::string> remarks;  // On what is odd but not wrong. Each opens with its place.

    void add(Finding finding);
    /// Where a key is that the configuration has.
    const std::string& place_of(std::string_view key) const;
};

}  // namespace berth::config
