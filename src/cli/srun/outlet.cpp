#include "cli/srun/outlet.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>

namespace berth::cli::srun {
namespace {

bool has_reader(int fd) {
    struct stat status{};
    return ::fstat(fd, &status) == 0 && !S_ISREG(status.st_mode);
}

bool is_ready(int fd) {
    pollfd watched{fd, POLLOUT};
    return ::poll(&watched, 1, 0) > 0;
}

/// A pipe that is ready takes this much without blocking, and keeps it whole among other writers' lines.
std::string_view first_lines(std::string_view bytes) {
    if (bytes.size() <= PIPE_BUF) return bytes;
    const std::size_t last = bytes.substr(0, PIPE_BUF).rfind('\n');
    return bytes.substr(0, last == bytes.npos ? PIPE_BUF : last + 1);
}

}  // namespace

void Outlet::add(int fd, std::string_view bytes) {
    if (chunks_.empty() || chunks_.back().fd != fd || chunks_.back().written > 0) chunks_.push_back({fd});
    chunks_.back().bytes += bytes;
    bytes_ += bytes.size();
    if (!is_waiting_) flush();
}

void Outlet::stop_waiting() {
    is_waiting_ = false;
    flush();
}

void Outlet::flush() {
    while (!chunks_.empty() && (write(chunks_.front()) || !is_waiting_)) {
        bytes_ -= chunks_.front().bytes.size();
        chunks_.pop_front();
    }
}

// O_NONBLOCK would be simpler, but it would reach every other process that has the same stream.
bool Outlet::write(Chunk& chunk) {
    const bool may_block = has_reader(chunk.fd);
    while (chunk.written < chunk.bytes.size()) {
        if (may_block && !is_ready(chunk.fd)) return false;
        const std::string_view rest = std::string_view{chunk.bytes}.substr(chunk.written);
        const std::string_view piece = may_block ? first_lines(rest) : rest;
        const ssize_t count = ::write(chunk.fd, piece.data(), piece.size());
        if (count < 0) {
            if (errno == EAGAIN || errno == EINTR) return false;
            if (!error_) error_ = errno;
            break;
        }
        chunk.written += count;
    }
    return true;
}

}  // namespace berth::cli::srun
