#include "net/socket.h"

#include <sys/socket.h>

#include <cerrno>

namespace berth {
namespace {

Socket::Count count_of(ssize_t result) {
    if (result > 0) return result;
    return result < 0 && (errno == EAGAIN || errno == EINTR) ? Socket::Count{0} : std::nullopt;
}

}  // namespace

Socket::Count Socket::read(std::span<char> room) {
    return count_of(::recv(descriptor(), room.data(), room.size(), MSG_DONTWAIT));
}

Socket::Count Socket::write(std::string_view bytes) {
    return count_of(::send(descriptor(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL));
}

void Socket::finish_writing() { ::shutdown(descriptor(), SHUT_WR); }  // NOLINT(readability-make-member-function-const)

}  // namespace berth
