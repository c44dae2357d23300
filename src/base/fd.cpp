#include "base/fd.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>

#include <fmt/core.h>

#include "base/path.h"

namespace berth {

Fd::~Fd() {
    if (number_ >= 0) ::close(number_);
}

Result<Fd> open_file(const std::string& path, int flags, mode_t mode) {
    Fd fd{::open(path.c_str(), flags | O_CLOEXEC, mode)};
    if (!fd) return fail_errno(path);
    return fd;
}

Result<Fd> open_log(const std::string& path, bool keeps_contents) {
    const int flags = O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY | (keeps_contents ? 0 : O_TRUNC);
    if (auto log = open_file(path, flags, 0666)) return log;
    BERTH_TRY(make_folders_above(path));
    return open_file(path, flags, 0666);
}

Result<> make_folders_above(const std::string& path) {
    for (std::size_t slash = path.find('/', 1); slash != path.npos; slash = path.find('/', slash + 1)) {
        const std::string folder = path.substr(0, slash);
        if (file_exists(folder)) continue;
        // Whoever found such a folder would try to remove it.
        if (folder == "~" || folder.ends_with("/~"))
            return fail(path + ": ~ stands for your home only in a shell; write the path out");
        if (::mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) {
            return fail_errno(fmt::format("{}: cannot make {}", path, folder));
        }
    }
    return {};
}

Result<Fd> memory_file(const char* name, std::string_view contents) {
    Fd file{::memfd_create(name, MFD_CLOEXEC)};
    if (!file || !write_all(file.get(), contents) || ::lseek(file.get(), 0, SEEK_SET) != 0)
        return fail_errno(fmt::format("cannot hold the {} in memory", name));
    return file;
}

bool file_exists(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

Result<> redirect(int stream, const Fd& file) {
    if (::dup2(file.get(), stream) < 0) return fail_errno("cannot redirect a stream");
    return {};
}

Result<Pipe> make_pipe(int flags) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), flags | O_CLOEXEC) != 0) return fail_errno("cannot make a pipe");
    return Pipe{Fd{ends[0]}, Fd{ends[1]}};
}

Result<std::pair<Fd, Fd>> make_socket_pair(int type) {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()) != 0) return fail_errno("cannot make a socket");
    return std::pair{Fd{ends[0]}, Fd{ends[1]}};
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

std::string read_start(int fd, std::size_t most) {
    std::string bytes(most, '\0');
    bytes.resize(std::max<ssize_t>(0, ::pread(fd, bytes.data(), most, 0)));
    return bytes;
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
    // Hidden, for whoever reads every file of the folder.
    const std::string draft = fmt::format("{}.{}.new", path.substr(0, name), path.substr(name));
    ::unlink(draft.c_str());
    const Fd file{::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)};
    if (!file || ::fchmod(file.get(), mode) != 0 || !write_all(file.get(), bytes) || ::fsync(file.get()) != 0)
        return fail_errno("cannot write " + path);
    return rename_durably(draft, path);
}

Result<> rename_durably(const std::string& from, const std::string& to) {
    const Fd folder = BERTH_TRY(open_file(folder_of(to) + '.', O_RDONLY | O_DIRECTORY));
    if (std::rename(from.c_str(), to.c_str()) != 0 || ::fsync(folder.get()) != 0)
        return fail_errno("cannot write " + to);
    return {};
}

Result<std::optional<Fd>> try_lock(const std::string& path) {
    Fd file = BERTH_TRY(open_file(path, O_RDWR | O_CREAT, 0600));
    flock lock{.l_type = F_WRLCK};
    if (::fcntl(file.get(), F_SETLK, &lock) == 0) return file;
    if (errno == EAGAIN || errno == EACCES) return std::nullopt;
    return fail_errno("cannot lock " + path);
}

Result<std::optional<pid_t>> holder_of_lock(const std::string& path) {
    const Fd file = BERTH_TRY(open_file(path, O_RDONLY));
    flock lock{.l_type = F_WRLCK};
    if (::fcntl(file.get(), F_GETLK, &lock) != 0) return fail_errno(path);
    return lock.l_type == F_UNLCK ? std::nullopt : std::optional{lock.l_pid};
}

}  // namespace berth
