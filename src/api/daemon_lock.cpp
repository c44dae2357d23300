#include "api/daemon_lock.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fmt/format.h>

namespace berth {
namespace {

/// With `mode` whatever the umask. A folder that is there keeps its own.
Result<> make_folder(const std::string& path, mode_t mode) {
    if (::access(path.c_str(), F_OK) == 0) return {};
    if (const std::size_t slash = path.rfind('/'); slash != 0 && slash != path.npos)
        BERTH_TRY(make_folder(path.substr(0, slash), 0755));
    if ((::mkdir(path.c_str(), mode) != 0 && errno != EEXIST) || ::chmod(path.c_str(), mode) != 0)
        return fail_errno("cannot make " + path);
    return {};
}

}  // namespace

Result<> make_folders(const StateDir& dir) {
    BERTH_TRY(make_folder(dir.path(), ::geteuid() == 0 ? 0755 : 0700));
    // Whoever can rename what is in the folder could put their own store in its place.
    struct stat status{};
    if (::stat(dir.path().c_str(), &status) != 0) return fail_errno(dir.path());
    if (status.st_uid != ::geteuid()) {
        return fail(dir.path() + " belongs to another user",
                    "set BERTH_STATE_DIR to a folder of your own, or unset it");
    }
    BERTH_TRY(make_folder(dir.store(), 0700));
    BERTH_TRY(make_folder(dir.spool(), 0700));
    return make_folder(dir.scripts(), 0711);
}

Result<Fd> take_role(const StateDir& dir, Daemon daemon) {
    Fd file = BERTH_TRY(open_file(dir.lock_file(daemon), O_RDWR | O_CREAT, 0600));
    flock lock{.l_type = F_WRLCK};
    if (::fcntl(file.get(), F_SETLK, &lock) != 0) {
        if (errno != EAGAIN && errno != EACCES) return fail_errno(dir.lock_file(daemon));
        return fail(fmt::format("the {} of {} is already running", format_as(daemon), dir.path()));
    }
    BERTH_TRY(write_file(dir.pid_file(daemon), fmt::format("{}\n", ::getpid()), 0644));
    return file;
}

Result<std::optional<pid_t>> holder_of_role(const StateDir& dir, Daemon daemon) {
    const std::string path = dir.lock_file(daemon);
    if (::access(path.c_str(), F_OK) != 0 && errno == ENOENT) return std::nullopt;
    const Fd file = BERTH_TRY(open_file(path, O_RDONLY));
    flock lock{.l_type = F_WRLCK};
    if (::fcntl(file.get(), F_GETLK, &lock) != 0) return fail_errno(path);
    return lock.l_type == F_UNLCK ? std::nullopt : std::optional{lock.l_pid};
}

}  // namespace berth
