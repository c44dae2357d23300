#include "shepherd/step/leash.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <bit>

#include "api/convert.h"
#include "api/framing.h"
#include "api/unix_socket.h"

namespace berth {
namespace {

constexpr std::size_t max_last_word = 16 << 10;

}  // namespace

JobState outcome_of(Halt halt) {
    return halt.why == JobState::Timeout || halt.why == JobState::NodeFail ? halt.why : JobState::Cancelled;
}

Result<std::pair<Leash, Fd>> Leash::make() {
    auto [own, runners] = BERTH_TRY(make_socket_pair(SOCK_SEQPACKET | SOCK_NONBLOCK));
    return std::pair{Leash{std::move(own)}, std::move(runners)};
}

bool Leash::send(Tug tug, int connection) const {
    return send_with_fd(socket_.get(), {reinterpret_cast<const char*>(&tug), sizeof tug}, connection);
}

std::optional<std::pair<Tug, Fd>> Leash::receive() const {
    std::array<char, sizeof(Tug)> bytes{};
    std::optional<Packet> packet = receive_with_fd(socket_.get(), bytes);
    if (!packet) return std::nullopt;
    return std::pair{std::bit_cast<Tug>(bytes), std::move(packet->enclosed)};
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
