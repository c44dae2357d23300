#include "store/reserve.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include <fmt/core.h>

#include "base/fd.h"

namespace berth {
namespace {

constexpr std::uintmax_t mebibyte = 1 << 20;
/// It grows by so much at a time, and never has less.
constexpr std::uintmax_t step = 16 * mebibyte;
constexpr std::uintmax_t bytes_per_job = 1024;
/// For what is accepted between two looks.
constexpr std::uintmax_t margin = 32 * mebibyte;

}  // namespace

Result<> Reserve::keep_for(std::size_t jobs) const {
    const std::uintmax_t held = size();
    const std::uintmax_t wanted = (jobs * bytes_per_job / step + 1) * step;
    const std::string folder = path_.substr(0, path_.rfind('/'));
    std::error_code error;
    const std::uintmax_t free = std::filesystem::space(folder, error).available;
    if (held > wanted + step) std::filesystem::resize_file(path_, wanted, error);
    if (const std::uintmax_t needed = margin + wanted - std::min(held, wanted); free < needed) {
        return fail(fmt::format("the disk of {} has {} MiB free, and needs {}", folder, free / mebibyte,
                                (needed + mebibyte - 1) / mebibyte));
    }
    if (held >= wanted) return {};
    const Fd file = BERTH_TRY(open_file(path_, O_WRONLY | O_CREAT, 0600));
    const int failure = ::posix_fallocate(file.get(), static_cast<off_t>(held), static_cast<off_t>(wanted - held));
    if (failure == 0) return {};
    std::filesystem::resize_file(path_, held, error);
    errno = failure;
    return fail_errno("no room can be set aside in " + folder);
}

bool Reserve::give_up_some(int failures) const {
    const std::uintmax_t held = size();
    return held > 0 && ::truncate(path_.c_str(), static_cast<off_t>(held - std::min(held, mebibyte << failures))) == 0;
}

std::uintmax_t Reserve::size() const {
    std::error_code absent;
    const std::uintmax_t bytes = std::filesystem::file_size(path_, absent);
    return absent ? 0 : bytes;
}

}  // namespace berth
