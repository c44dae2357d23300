#include "api/daemon_lock.h"

#include <unistd.h>

#include <fmt/format.h>

namespace berth {

Result<Fd> take_role(const StateDir& dir, Daemon daemon) {
    std::optional<Fd> lock = BERTH_TRY(try_lock(dir.lock_file(daemon)));
    if (!lock) return fail(fmt::format("the {} of {} is already running", format_as(daemon), dir.path()));
    BERTH_TRY(write_file(dir.pid_file(daemon), fmt::format("{}\n", ::getpid()), 0644));
    return std::move(*lock);
}

Result<std::optional<pid_t>> holder_of_role(const StateDir& dir, Daemon daemon) {
    const std::string path = dir.lock_file(daemon);
    if (::access(path.c_str(), F_OK) != 0 && errno == ENOENT) return std::nullopt;
    return holder_of_lock(path);
}

}  // namespace berth
