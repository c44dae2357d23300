/// `sacctmgr show`: the conditions and the accounts in, a table out.
#pragma once

#include <string>

#include "cli/sacctmgr/query.h"
#include "cli/table/ruled.h"

namespace berth::cli::sacctmgr {

Result<std::string> render(const Query& query, const Ledger& ledger, std::string_view controller_host,
                           const RuledStyle& style);

}  // namespace berth::cli::sacctmgr
