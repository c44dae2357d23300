/// The store as a file.
#pragma once

#include "store/database.h"

namespace berth {

/// Makes the file, for its owner alone, if there is none. No other process can use it while this one has it open.
Result<std::unique_ptr<Database>> open_sqlite(const std::string& path);

}  // namespace berth
