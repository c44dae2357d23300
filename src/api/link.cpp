#include "api/link.h"

#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "api/convert.h"
#include "proto/tasks.pb.h"

namespace berth {

void Link::connect(Fd socket, std::string opening) {
    socket_ = std::move(socket);
    refusal_.reset();
    inbox_.clear();
    outbox_ = std::move(opening);
    for (const std::string& frame : unacknowledged_) outbox_ += frame;
    acknowledged_ = 0;
}

void Link::send(const Message& message) {
    proto::Segment segment;
    segment.set_number(sent_++);
    message.SerializeToString(segment.mutable_body());
    std::string& frame = unacknowledged_.emplace_back();
    append_frame(frame, segment);
    unacknowledged_bytes_ += frame.size();
    if (socket_) outbox_ += frame;
}

pollfd Link::interest() const {
    return {socket_.get(), static_cast<short>(outbox_.empty() ? POLLIN : POLLIN | POLLOUT)};
}

void Link::read() {
    if (!socket_) return;
    std::array<char, 128 << 10> block;
    const ssize_t count = ::recv(socket_.get(), block.data(), block.size(), MSG_DONTWAIT);
    if (count > 0) {
        inbox_.append(block.data(), count);
        take_segments();
    } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
        socket_ = Fd{};
    }
}

void Link::take_segments() {
    std::string_view rest = inbox_;
    proto::Segment segment;
    while (const auto length = frame_length(rest)) {
        if (*length <= max_frame && rest.size() < frame_header_bytes + *length) break;
        if (*length > max_frame || !parse_message(rest.substr(frame_header_bytes, *length), segment)) {
            refusal_ = Refusal{Denial::BadRequest, "the stream is damaged"};
        } else if (recover_refusal(segment); segment.has_refusal()) {
            refusal_ = decoded<Refusal>(segment.refusal());
        }
        if (refusal_) {
            socket_ = Fd{};
            return;
        }
        rest.remove_prefix(frame_header_bytes + *length);
        if (segment.has_body() && segment.number() == received_ + arrived_.size())
            arrived_.push_back(std::move(*segment.mutable_body()));
        while (!unacknowledged_.empty() && sent_ - unacknowledged_.size() < segment.acknowledged()) {
            unacknowledged_bytes_ -= unacknowledged_.front().size();
            unacknowledged_.pop_front();
        }
    }
    inbox_.erase(0, inbox_.size() - rest.size());
}

bool Link::receive(Message& message) {
    if (arrived_.empty()) return false;
    if (!parse_message(arrived_.front(), message)) parse_message({}, message);
    arrived_.pop_front();
    ++received_;
    return true;
}

void Link::write() {
    if (!socket_) return;
    if (std::exchange(acknowledged_, received_) != received_) {
        proto::Segment segment;
        segment.set_acknowledged(received_);
        append_frame(outbox_, segment);
    }
    if (outbox_.empty()) return;
    const ssize_t count = ::send(socket_.get(), outbox_.data(), outbox_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count >= 0) {
        outbox_.erase(0, count);
    } else if (errno != EAGAIN && errno != EINTR) {
        outbox_.clear();  // `read` finds the end, after the peer's last words.
    }
}

std::string refusal_segment(const Refusal& refusal) {
    proto::Segment segment;
    encode(refusal, *segment.mutable_refusal());
    std::string frame;
    append_frame(frame, segment);
    return frame;
}

void recover_refusal(proto::Segment& segment) {
    if (!segment.has_body() || segment.has_number()) return;
    parse_message(segment.body(), *segment.mutable_refusal());
    segment.clear_body();
}

}  // namespace berth
