/// The file of `sacctmgr dump` and `load`, and of berth.conf's Accounts.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/directory.h"

namespace berth::config {

inline constexpr std::size_t max_dump_bytes = 256 << 20;

/// Slurm 22.05 refuses a line that defines a QOS, so a dump puts this ahead of each: to Slurm, a comment.
inline constexpr std::string_view berth_only = "#Berth ";

std::string write_dump(const Directory& directory, std::string_view cluster);

struct DumpSource {
    std::string_view text;
    std::string_view name;              // Of its file.
    std::string_view cluster;           // Whose it must be. Empty for any.
    std::span<const std::string> tres;  // Those that a limit may name.
};

/// Adds what the dump has, and sets what it sets. Returns a warning for each thing that was skipped or
/// made up. After a failure, `directory` holds a part of the file.
Result<std::vector<std::string>> load_dump(const DumpSource& source, Directory& directory);

/// As it is when nothing but its name and its parent is given.
Account new_account(const std::string& name, const std::string& parent);

}  // namespace berth::config
