/// The store on a PostgreSQL server, which several controllers may share.
#pragma once

#include "api/protocol.h"
#include "store/database.h"

namespace berth {

/// With an epoch, a transaction that writes fails unless that is still the store's. A connection that has failed
/// is made again when it is next used.
Result<std::unique_ptr<Database>> open_postgresql(const std::string& url, Epoch epoch = Epoch::None);

}  // namespace berth
