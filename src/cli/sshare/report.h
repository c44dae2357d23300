/// sshare: its options and the standings in, a table out.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/flags.h"
#include "cli/table/ruled.h"
#include "model/reports.h"

namespace berth::cli::sshare {

struct Options : Invocation, RuledStyle {
    std::vector<std::string> accounts;
    std::vector<std::string> users;
    std::optional<std::string> clusters;
    std::string format;
    bool all_users = false;
    bool only_users = false;
    bool long_form = false;
    bool with_partitions = false;
    bool lists_fields = false;
};

/// What --helpformat prints.
std::string list_fields();

Result<std::string> render(const Options& options, const ShareReport& report, std::string_view cluster);

}  // namespace berth::cli::sshare
