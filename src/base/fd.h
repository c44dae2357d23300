/// Owned file descriptors, whole reads and writes on them, and the files behind them.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/result.h"

namespace berth {

class Fd {
public:
    Fd() = default;
    explicit Fd(int number) : number_{number} {}
    Fd(Fd&& other) noexcept : number_{other.release()} {}
    Fd& operator=(Fd other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Fd();

    int get() const { return number_; }
    int release() { return std::exchange(number_, -1); }
    explicit operator bool() const { return number_ >= 0; }

private:
    int number_ = -1;
};

/// Opens with O_CLOEXEC. The error reads "PATH: why".
Result<Fd> open_file(const std::string& path, int flags, mode_t mode = 0);

/// Always for appending, so that several writers never overwrite each other. Makes missing folders.
Result<Fd> open_log(const std::string& path, bool keeps_contents);
Result<> make_folders_above(const std::string& path);

/// A file with no path, ready to be read from its start. It closes on exec.
Result<Fd> memory_file(const char* name, std::string_view contents = {});

bool file_exists(const std::string& path);

/// Makes `stream` lead to the file, in this process and the programs that it runs.
Result<> redirect(int stream, const Fd& file);

/// Both ends close on exec.
struct Pipe {
    Fd reader;
    Fd writer;
};
Result<Pipe> make_pipe(int flags = 0);

/// Of Unix sockets. Both close on exec.
Result<std::pair<Fd, Fd>> make_socket_pair(int type);

Result<> write_all(int fd, std::string_view bytes);

/// Reads to the end of the file, or fails as soon as it has seen more than `limit` bytes.
Result<std::string> read_all(int fd, std::size_t limit);
/// Up to `most` of a file's first bytes, wherever its offset is. Nothing if it cannot be read.
std::string read_start(int fd, std::size_t most);

Result<std::string> read_file(const std::string& path, std::size_t limit);
Result<> write_file(const std::string& path, std::string_view bytes, mode_t mode);
/// A reader finds the old bytes or the new, and never a part, even after a crash. The mode ignores the umask.
Result<> replace_file(const std::string& path, std::string_view bytes, mode_t mode);
/// The new name outlasts a crash.
Result<> rename_durably(const std::string& from, const std::string& to);

/// The lock is held until this process closes any descriptor of the file. Nothing, if another process has it.
Result<std::optional<Fd>> try_lock(const std::string& path);
/// Fails if there is no such file. The number means something only on the holder's host, and is zero for a process in
/// another PID namespace. The holder must not ask, or it loses the lock.
Result<std::optional<pid_t>> holder_of_lock(const std::string& path);

}  // namespace berth
