/// Unix stream sockets at paths of any length.
#pragma once

#include <sys/types.h>

#include <string>

#include "base/fd.h"

namespace berth {

Result<Fd> connect_unix(const std::string& path);
/// Fails, where the other would wait, if the listener's backlog is full. The socket does not block.
Result<Fd> connect_unix_at_once(const std::string& path);

/// Takes over from whatever socket was at `path`.
Result<Fd> listen_unix(const std::string& path, mode_t mode);

}  // namespace berth
