#include "config/keys.h"

#include <fmt/core.h>

#include "base/text.h"

namespace berth::config {

Text find_word(Text words, Text word) {
    while (!words.empty()) {
        const Text candidate = words.substr(0, words.find('|'));
        if (equals_ignoring_case(candidate, word)) return candidate;
        words.remove_prefix(std::min(candidate.size() + 1, words.size()));
    }
    return {};
}

Judgement judge(const KeyInfo& key, Text value) {
    if (key.support >= Support::Unsupported && (value.empty() || !find_word(key.idle_values, value).empty())) {
        return {Support::NotNeeded, "this value asks for nothing"};
    }
    return {key.support, std::string{key.why}};
}

std::unexpected<Error> unknown_key(const Pair& pair, Text scope, std::span<const KeyInfo> known) {
    std::vector<std::string> names;
    for (const KeyInfo& key : known) {
        for (const Text name : split(key.names, '|')) names.emplace_back(name);
    }
    Error error{scope.empty() ? "no such key" : fmt::format("no such key on a {} line", scope)};
    if (const auto meant = nearest(pair.key, names)) error.hint = fmt::format("did you mean {}?", *meant);
    if (scope.empty()) {
        error.hint += error.hint.empty() ? "" : "\n";
        error.hint += "a node's or partition's keys go on a line that starts with NodeName or PartitionName";
    }
    return fail_at(pair, error);
}

}  // namespace berth::config
