#include "net/stream.h"

#include <sys/socket.h>

#include <cerrno>

namespace berth {
namespace {

Stream::Count count_of(ssize_t result) {
    if (result > 0) return result;
    return result < 0 && (errno == EAGAIN || errno == EINTR) ? Stream::Count{0} : std::nullopt;
}

}  // namespace

Stream::Count Stream::read(std::span<char> room) {
    return count_of(::recv(socket(), room.data(), room.size(), MSG_DONTWAIT));
}

Stream::Count Stream::write(std::string_view bytes) {
    return count_of(::send(socket(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL));
}

void Stream::finish_writing() { ::shutdown(socket(), SHUT_WR); }  // NOLINT(readability-make-member-function-const)

}  // namespace berth
