/// Copying a whole store. A backup is an SQLite file, whichever database it came from.
#pragma once

#include "store/schema.h"

namespace berth {

/// As of one moment, while commits go on. It makes a new file, for its owner alone.
Result<> back_up(const StoreAddress& store, const std::string& file);

/// No controller may be running. A PostgreSQL database must be unused. A store's file is set aside, and its new name
/// is returned.
Result<std::optional<std::string>> restore(const StoreAddress& store, const std::string& file);

/// Fails if there is a file that the shared store would hide.
Result<> check_nothing_left_behind(const StoreAddress& store);

}  // namespace berth
