/// The settings of accounts, users, associations and QOS. One table for each serves sacctmgr's words
/// and the lines of a dump alike.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "model/accounts.h"

namespace berth::config {

/// "Key=value", "Key+=value" or "Key-=value".
struct Edit {
    std::string key;
    std::string value;
    char sign = 0;
    bool is_quoted = false;  // As in Slurm, only text in quotes keeps its letter case.

    static Edit of_word(std::string_view word);
};

struct EditContext {
    std::span<const std::string> tres;  // Those that a limit may name.
    std::vector<Error> skipped;         // What Slurm has and Berth lacks. A command refuses these; a load goes on.
};

// `Record` is Account, User, Association or Qos.

/// The usual spelling of the key that `word` shortens. Empty if the record has none such.
template <class Record>
std::string_view find_setting(std::string_view word);

/// The record has the edit's key.
template <class Record>
Result<> apply_edit(Record& record, const Edit& edit, EditContext& context);

/// All that it sets, as a dump has them.
template <class Record>
std::vector<Edit> settings_of(const Record& record);

std::string format_flags(const Qos& qos);
std::string_view to_string(AdminLevel level);
Result<AdminLevel> parse_admin_level(std::string_view text);

/// "gold" for "+gold".
std::string without_sign(std::string_view entry);

}  // namespace berth::config
