#include "shepherd/step/leash.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "api/convert.h"
#include "api/framing.h"

namespace berth {
namespace {

constexpr std::size_t max_last_word = 16 << 10;

/// A tug, and room for one descriptor.
struct Envelope {
    explicit Envelope(Tug content = {}) : tug{content} {}
    Envelope(const Envelope&) = delete;

    Tug tug;
    iovec part{&tug, sizeof tug};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> rights{};
    msghdr message{.msg_iov = &part, .msg_iovlen = 1, .msg_control = rights.data(), .msg_controllen = rights.size()};
};

}  // namespace

JobState outcome_of(Halt halt) {
    return halt.why == JobState::Timeout || halt.why == JobState::NodeFail ? halt.why : JobState::Cancelled;
}

Result<std::pair<Leash, Fd>> Leash::make() {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends.data()) != 0)
        return fail_errno("cannot make a socket");
    return std::pair{Leash{Fd{ends[0]}}, Fd{ends[1]}};
}

bool Leash::send(Tug tug, int connection) const {
    Envelope envelope{tug};
    cmsghdr& header = *CMSG_FIRSTHDR(&envelope.message);
    header.cmsg_len = CMSG_LEN(sizeof connection);
    header.cmsg_level = SOL_SOCKET;
    header.cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(&header), &connection, sizeof connection);
    if (connection < 0) envelope.message.msg_controllen = 0;
    return ::sendmsg(socket_.get(), &envelope.message, MSG_NOSIGNAL) > 0;
}

std::optional<std::pair<Tug, Fd>> Leash::receive() const {
    Envelope envelope;
    if (::recvmsg(socket_.get(), &envelope.message, MSG_CMSG_CLOEXEC) <= 0) return std::nullopt;
    int connection = -1;
    if (const cmsghdr* const header = CMSG_FIRSTHDR(&envelope.message))
        std::memcpy(&connection, CMSG_DATA(header), sizeof connection);
    return std::pair{envelope.tug, Fd{connection}};
}

void Leash::leave_last_word(const Ending& ending) const {
    proto::Ending message;
    encode(ending, message);
    message.mutable_explanation()->resize(std::min(ending.explanation.size(), max_last_word / 2));
    std::ignore = write_all(socket_.get(), message.SerializeAsString());
}

std::optional<Ending> Leash::last_word() const {
    std::array<char, max_last_word> bytes;
    ssize_t count = ::read(socket_.get(), bytes.data(), bytes.size());
    // The kernel first says that the runner left a tug unread.
    if (count < 0 && errno == ECONNRESET) count = ::read(socket_.get(), bytes.data(), bytes.size());
    proto::Ending message;
    if (count <= 0 || !parse_message({bytes.data(), static_cast<std::size_t>(count)}, message)) return std::nullopt;
    return decoded<Ending>(message);
}

}  // namespace berth
