#include "base/fd.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>

#include <fmt/core.h>

namespace berth {

Fd::~Fd() {
    if (number_ >= 0) ::close(number_);
}

Result<Fd> open_file(const std::string& path, int flags, mode_t mode) {
    Fd fd{::open(path.c_str(), flags | O_CLOEXEC, mode)};
    if (!fd) return fail_errno(path);
    return fd;
}

Result<Pipe> make_pipe(int flags) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), flags | O_CLOEXEC) != 0) return fail_errno("cannot make a pipe");
    return Pipe{Fd{ends[0]}, Fd{ends[1]}};
}

Result<> write_all(int fd, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = TEMP_FAILURE_RETRY(::write(fd, bytes.data(), bytes.size()));
        if (written < 0) return fail_errno("cannot write");
        bytes.remove_prefix(written);
    }
    return {};
}

Result<std::string> read_all(int fd, std::size_t limit) {
    std::string bytes;
    std::array<char, 16384> block;
    while (bytes.size() <= limit) {
        const ssize_t count = TEMP_FAILURE_RETRY(::read(fd, block.data(), block.size()));
        if (count < 0) return fail_errno("cannot read");
        if (count == 0) return bytes;
        bytes.append(block.data(), count);
    }
    return fail(fmt::format("larger than the limit of {} bytes", limit));
}

Result<std::string> read_file(const std::string& path, std::size_t limit) {
    const Fd fd = BERTH_TRY(open_file(path, O_RDONLY));
    auto bytes = read_all(fd.get(), limit);
    if (!bytes) return fail(fmt::format("{}: {}", path, bytes.error().message));
    return bytes;
}

Result<> write_file(const std::string& path, std::string_view bytes, mode_t mode) {
    const Fd fd = BERTH_TRY(open_file(path, O_WRONLY | O_CREAT | O_TRUNC, mode));
    if (const auto written = write_all(fd.get(), bytes); !written) {
        return fail(fmt::format("{}: {}", path, written.error().message));
    }
    return {};
}

Result<> replace_file(const std::string& path, std::string_view bytes, mode_t mode) {
    const std::size_t name = path.rfind('/') + 1;
    const Fd folder = BERTH_TRY(open_file(name == 0 ? "." : path.substr(0, name), O_RDONLY | O_DIRECTORY));
    // Hidden, for whoever reads every file of the folder.
    const std::string draft = fmt::format("{}.{}.new", path.substr(0, name), path.substr(name));
    ::unlink(draft.c_str());
    const Fd file = BERTH_TRY(open_file(draft, O_WRONLY | O_CREAT | O_EXCL, mode));
    if (::fchmod(file.get(), mode) != 0 || !write_all(file.get(), bytes) || ::fsync(file.get()) != 0 ||
        std::rename(draft.c_str(), path.c_str()) != 0 || ::fsync(folder.get()) != 0) {
        return fail_errno("cannot write " + path);
    }
    return {};
}

}  // namespace berth
