/// The rows of the tables that define configuration keys, and reading pairs by such a table.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "config/lines.h"
#include "config/report.h"

namespace berth::config {

using Text = std::string_view;

/// What a key's reader returns.
using Outcome = Result<Judgement>;

/// The part of a row that does not depend on what is being configured.
struct KeyInfo {
    Text names;  // With its synonyms: "CPUs|Procs".
    Support support = Support::Honoured;
    Text why;
    Text idle_values;  // With these, an unsupported key asks for nothing: "0|NO".
};

constexpr KeyInfo not_needed(Text names, Text why) { return {names, Support::NotNeeded, why}; }
constexpr KeyInfo obsolete(Text names) { return not_needed(names, "Slurm itself has dropped it"); }
constexpr KeyInfo unsupported(Text names, Text why, Text idle = {}) { return {names, Support::Unsupported, why, idle}; }
constexpr KeyInfo guard(Text names, Text why, Text idle = {}) { return {names, Support::Guard, why, idle}; }

template <class Target>
struct Key {
    using Reader = Outcome (*)(Text value, Target& target);

    constexpr Key(KeyInfo other) : info{other} {}
    /// A key whose reader sets something, and judges the value.
    constexpr Key(Text names, Reader reader) : info{names}, read{reader} {}

    KeyInfo info;
    Reader read = nullptr;
};

/// The usual spelling of `word`, if it is among "A|B|C" in any letter case. Otherwise nothing.
Text find_word(Text words, Text word);

/// The judgement of a row without a reader.
Judgement judge(const KeyInfo& key, Text value);

std::unexpected<Error> unknown_key(const Pair& pair, Text scope, std::span<const KeyInfo> known);

/// Reads `pairs` in the order of the table, so a row may rely on those above it. The last pair
/// of a key is the one that counts.
template <class Target>
Result<> read_pairs(std::span<const Pair> pairs, std::type_identity_t<std::span<const Key<Target>>> table, Text scope,
                    Target& target, Report& report) {
    std::vector<const Pair*> given(table.size());
    for (const Pair& pair : pairs) {
        std::size_t row = 0;
        while (row < table.size() && find_word(table[row].info.names, pair.key).empty()) ++row;
        if (row == table.size()) {
            std::vector<KeyInfo> known;
            for (const Key<Target>& key : table) known.push_back(key.info);
            return unknown_key(pair, scope, known);
        }
        given[row] = &pair;
    }
    for (std::size_t row = 0; row < table.size(); ++row) {
        if (given[row] == nullptr) continue;
        const Pair& pair = *given[row];
        const Key<Target>& key = table[row];
        Judgement judgement =
            key.read ? BERTH_TRY(at(pair, key.read(pair.value, target))) : judge(key.info, pair.value);
        report.add({scope, find_word(key.info.names, pair.key), std::move(judgement), pair.place});
    }
    return {};
}

/// Honours a key by storing its value.
template <class Member, class Value>
Outcome set(Member& member, Result<Value> value) {
    member = BERTH_TRY(std::move(value));
    return {};
}

}  // namespace berth::config
