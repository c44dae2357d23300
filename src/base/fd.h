/// Owned file descriptors, and whole reads and writes on them.
#pragma once

#include <sys/types.h>

#include <cstddef>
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

/// Both ends close on exec.
struct Pipe {
    Fd reader;
    Fd writer;
};
Result<Pipe> make_pipe(int flags = 0);

Result<> write_all(int fd, std::string_view bytes);

/// Reads to the end of the file, or fails as soon as it has seen more than `limit` bytes.
Result<std::string> read_all(int fd, std::size_t limit);

Result<std::string> read_file(const std::string& path, std::size_t limit);
Result<> write_file(const std::string& path, std::string_view bytes, mode_t mode);
/// A reader finds the old bytes or the new, and never a part, even after a crash. The mode ignores the umask.
Result<> replace_file(const std::string& path, std::string_view bytes, mode_t mode);

}  // namespace berth
