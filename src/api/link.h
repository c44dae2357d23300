/// One end of a stream between a command and a job's endpoint. It outlasts the connections that carry
/// it: each message arrives once and in order, however often an agent between them restarts.
#pragma once

#include <poll.h>

#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include "api/framing.h"
#include "base/fd.h"
#include "model/refusal.h"

namespace berth {

namespace proto {
class Segment;
}

/// Never blocks. Its owner polls `interest`, and then calls `read`, `receive` and `write`.
class Link {
public:
    /// `opening` is sent ahead of all else.
    void connect(Fd socket, std::string opening = {});
    bool is_connected() const { return static_cast<bool>(socket_); }
    /// Why the last connection was turned away, if it was.
    const std::optional<Refusal>& refusal() const { return refusal_; }

    void send(const Message& message);
    /// Whether so much is unacknowledged that a sender should stop reading its source.
    bool is_congested() const { return unacknowledged_bytes_ >= window; }
    bool is_delivered() const { return unacknowledged_.empty(); }

    pollfd interest() const;
    void read();
    /// The next message, if one has come. Those that came before a connection was lost still do.
    bool receive(Message& message);
    /// Also acknowledges what has been received, so call it once that is dealt with.
    void write();

private:
    static constexpr std::size_t window = 256 << 10;

    void take_segments();

    Fd socket_;
    std::optional<Refusal> refusal_;
    std::string inbox_;
    std::string outbox_;

    std::deque<std::string> unacknowledged_;  // Framed segments.
    std::size_t unacknowledged_bytes_ = 0;
    std::uint64_t sent_ = 0;

    std::deque<std::string> arrived_;
    std::uint64_t received_ = 0;
    std::uint64_t acknowledged_ = 0;
};

/// The frame with which an agent or a shepherd turns an attachment away.
std::string refusal_segment(const Refusal& refusal);

/// An agent that turns a caller away before it has read the request does so with a Reply. If that is what was parsed
/// as this segment, makes the segment a refusal.
void recover_refusal(proto::Segment& segment);

}  // namespace berth
