#include "api/allocation_files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

namespace berth {
namespace {

constexpr const char* host_variable = "BERTH_HOST";

std::string lock_path(const StateDir& dir) { return dir.file("allocation.lock"); }

}  // namespace

bool is_allocation(const StateDir& dir) { return ::access(allocation_note(dir).c_str(), F_OK) == 0; }

Result<std::optional<Fd>> lock_allocation(const StateDir& dir) {
    Fd file = BERTH_TRY(open_file(lock_path(dir), O_RDWR | O_CREAT, 0600));
    flock lock{.l_type = F_WRLCK};
    if (::fcntl(file.get(), F_SETLK, &lock) == 0) return file;
    if (errno == EAGAIN || errno == EACCES) return std::nullopt;
    return fail_errno("cannot lock " + lock_path(dir));
}

Result<std::optional<pid_t>> holder_of_allocation(const StateDir& dir) {
    const Fd file = BERTH_TRY(open_file(lock_path(dir), O_RDONLY));
    flock lock{.l_type = F_WRLCK};
    if (::fcntl(file.get(), F_GETLK, &lock) != 0) return fail_errno(lock_path(dir));
    return lock.l_type == F_UNLCK ? std::nullopt : std::optional{lock.l_pid};
}

AsHost::AsHost(const std::string& host) {
    if (const char* const value = std::getenv(host_variable)) earlier_ = value;
    ::setenv(host_variable, host.c_str(), 1);
}

AsHost::~AsHost() { earlier_ ? ::setenv(host_variable, earlier_->c_str(), 1) : ::unsetenv(host_variable); }

}  // namespace berth
