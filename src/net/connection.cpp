#include "net/connection.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstring>
#include <list>

#include "base/time.h"

namespace berth {

/// Its tasks wait on the socket, so they are dropped with it. One that runs keeps the state alive.
class Connection::State : public std::enable_shared_from_this<State> {
public:
    State(Loop& loop, std::unique_ptr<Socket> socket, std::size_t max_bytes, Handlers handlers)
        : loop_{loop}, socket_{std::move(socket)}, max_bytes_{max_bytes}, handlers_{std::move(handlers)} {}

    void listen() {
        socket_->when_readable([this] { shared_from_this()->read(); });
    }

    /// Where the next message goes.
    std::string& outbox() {
        if (outbox_.empty()) loop_.post([self = shared_from_this()] { self->write(); });
        if (outbox_.empty() || outbox_.back().size() >= full_block) outbox_.emplace_back();
        return outbox_.back();
    }

    Opened release() { return {std::move(socket_), std::string{undelivered_}}; }
    void close() { socket_.reset(); }

private:
    static constexpr std::size_t first_inbox = 8 << 10;
    static constexpr std::size_t usual_inbox = 256 << 10;
    static constexpr std::size_t full_block = 48 << 10;
    /// So that a flood from one peer keeps no other waiting.
    static constexpr int messages_per_turn = 128;

    void read() {
        const Socket::Count count = socket_->read(std::span{inbox_}.subspan(filled_));
        filled_ += count.value_or(0);
        undelivered_ = {inbox_.data(), filled_};
        count ? deliver() : end();
    }

    void end() {
        if (!socket_) return;
        close();
        handlers_.closed();
    }

    /// Hands over each whole message, and then reads on.
    void deliver() {
        for (int count = 0; const auto length = frame_length(undelivered_); ++count) {
            if (!socket_ || *length > max_bytes_) return end();
            if (undelivered_.size() < frame_header_bytes + *length) break;
            if (count == messages_per_turn) return loop_.post([self = shared_from_this()] { self->deliver(); });
            const std::string_view body = undelivered_.substr(frame_header_bytes, *length);
            undelivered_.remove_prefix(frame_header_bytes + *length);
            if (!handlers_.received(body) || !socket_) return end();
        }
        const std::string_view rest = std::exchange(undelivered_, {});
        const std::size_t size = next_inbox_size(rest.size());
        std::memmove(inbox_.data(), rest.data(), rest.size());
        filled_ = rest.size();
        resize_inbox(size) ? listen() : end();
    }

    /// The inbox grows with what has arrived, not with what a peer announces. `left` is the start of a message.
    std::size_t next_inbox_size(std::size_t left) const {
        const std::size_t size = inbox_.size();
        // Where the room is counted, a caller who merely waits keeps none.
        if (left == 0 && handlers_.resized) return first_inbox;
        if (left == size || (filled_ == size && size < usual_inbox)) return 2 * size;
        return left == 0 ? std::min(size, usual_inbox) : size;
    }

    bool resize_inbox(std::size_t size) {
        if (size == inbox_.size()) return true;
        if (handlers_.resized && !handlers_.resized(size - first_inbox)) return false;
        inbox_.resize(size);
        inbox_.shrink_to_fit();
        return true;
    }

    void write() {
        if (!socket_) return;
        for (; !outbox_.empty(); outbox_.pop_front(), written_ = 0) {
            const Socket::Count count = socket_->write(std::string_view{outbox_.front()}.substr(written_));
            if (!count) {
                written_ = 0;
                return outbox_.clear();
            }
            written_ += *count;
            if (written_ < outbox_.front().size())
                return socket_->when_writable([this] { shared_from_this()->write(); });
        }
        if (handlers_.drained) handlers_.drained();
    }

    Loop& loop_;
    std::unique_ptr<Socket> socket_;
    std::size_t max_bytes_;
    Handlers handlers_;
    std::string inbox_ = std::string(first_inbox, '\0');
    std::size_t filled_ = 0;
    std::string_view undelivered_;
    std::list<std::string> outbox_;  // In blocks, so that a long one is never copied as it grows.
    std::size_t written_ = 0;        // Of the first.
};

Connection::Connection(Loop& loop, Fd socket, std::size_t max_bytes, Handlers handlers)
    : Connection{loop, std::make_unique<Socket>(loop, std::move(socket)), max_bytes, std::move(handlers)} {}

Connection::Connection(Loop& loop, std::unique_ptr<Socket> socket, std::size_t max_bytes, Handlers handlers)
    : state_{std::make_shared<State>(loop, std::move(socket), max_bytes, std::move(handlers))} {
    state_->listen();
}

Connection::~Connection() { state_->close(); }

void Connection::send(const Message& message) { append_frame(state_->outbox(), message); }
void Connection::send(std::string_view body) { append_frame(state_->outbox(), body); }
Opened Connection::release() { return state_->release(); }

Listener::Listener(Loop& loop, Fd socket, std::function<void(Fd)> accepted, std::function<bool()> is_full)
    : watch_{loop, std::move(socket)}, pause_{loop}, accepted_{std::move(accepted)}, is_full_{std::move(is_full)} {
    ::fcntl(watch_.descriptor(), F_SETFL, O_NONBLOCK);
    wait();
}

void Listener::wait() {
    watch_.when_readable([this] {
        if (is_full_ && is_full_()) return pause_.set(10ms, [this] { wait(); });
        if (Fd socket{::accept4(watch_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)}) {
            accepted_(std::move(socket));
        } else if (errno != EAGAIN && errno != ECONNABORTED) {
            // Out of descriptors or memory. Callers wait in the backlog meanwhile.
            return pause_.set(50ms, [this] { wait(); });
        }
        wait();
    });
}

}  // namespace berth
