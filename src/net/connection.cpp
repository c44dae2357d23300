#include "net/connection.h"

#include <sys/socket.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>

#include "base/time.h"

namespace berth {

namespace asio = boost::asio;
using boost::system::error_code;
using Unix = asio::local::stream_protocol;

class Connection::State : public std::enable_shared_from_this<State> {
public:
    State(Loop& loop, Fd socket, std::size_t max_bytes, Handlers handlers)
        : loop_{loop},
          socket_{loop.context(), Unix{}, socket.release()},
          max_bytes_{max_bytes},
          handlers_{std::move(handlers)} {}

    void read() {
        socket_.async_read_some(asio::buffer(inbox_) + filled_,
                                [self = shared_from_this()](error_code error, std::size_t count) {
                                    if (!self->socket_.is_open()) return;
                                    self->filled_ += count;
                                    if (!error && self->deliver()) return self->read();
                                    if (!self->socket_.is_open()) return;
                                    self->close();
                                    self->handlers_.closed();
                                });
    }

    std::string& outbox() {
        if (!std::exchange(is_writing_, true))
            asio::post(loop_.context(), [self = shared_from_this()] { self->write(); });
        return outbox_;
    }

    void close() { socket_ = Unix::socket{loop_.context()}; }

private:
    static constexpr std::size_t first_inbox = 8 << 10;
    static constexpr std::size_t usual_inbox = 256 << 10;

    /// Hands over each whole message. Returns whether to read on.
    bool deliver() {
        std::string_view rest{inbox_.data(), filled_};
        while (const auto length = frame_length(rest)) {
            if (*length > max_bytes_) return false;
            if (rest.size() < frame_header_bytes + *length) break;
            if (!handlers_.received(rest.substr(frame_header_bytes, *length)) || !socket_.is_open()) return false;
            rest.remove_prefix(frame_header_bytes + *length);
        }
        // The inbox grows with what has arrived, not with what a peer announces.
        const bool is_tight = filled_ == inbox_.size() && (inbox_.size() < usual_inbox || rest.size() == filled_);
        std::memmove(inbox_.data(), rest.data(), rest.size());
        filled_ = rest.size();
        if (is_tight) inbox_.resize(2 * inbox_.size());
        if (filled_ == 0 && inbox_.size() > usual_inbox) std::string(usual_inbox, '\0').swap(inbox_);
        return true;
    }

    void write() {
        in_flight_ = std::exchange(outbox_, {});
        asio::async_write(socket_, asio::buffer(in_flight_),
                          [self = shared_from_this()](error_code error, std::size_t) {
                              if (!self->socket_.is_open()) return;
                              if (!self->outbox_.empty()) return self->write();
                              std::string{}.swap(self->in_flight_);
                              self->is_writing_ = false;
                              if (!error && self->handlers_.drained) self->handlers_.drained();
                          });
    }

    Loop& loop_;
    Unix::socket socket_;
    std::size_t max_bytes_;
    Handlers handlers_;
    std::string inbox_ = std::string(first_inbox, '\0');
    std::size_t filled_ = 0;
    std::string outbox_;
    std::string in_flight_;
    bool is_writing_ = false;
};

Connection::Connection(Loop& loop, Fd socket, std::size_t max_bytes, Handlers handlers)
    : state_{std::make_shared<State>(loop, std::move(socket), max_bytes, std::move(handlers))} {
    state_->read();
}

Connection::~Connection() { state_->close(); }

void Connection::send(const Message& message) { append_frame(state_->outbox(), message); }
void Connection::send(std::string_view body) { append_frame(state_->outbox(), body); }

class Listener::State {
public:
    State(Loop& loop, Fd socket, std::function<void(Fd)> accepted)
        : acceptor_{loop.context(), Unix{}, socket.release()}, pause_{loop}, accepted_{std::move(accepted)} {
        acceptor_.native_non_blocking(true);
        wait();
    }

private:
    void wait() {
        acceptor_.async_wait(Unix::acceptor::wait_read, [this](error_code error) {
            if (error) return;
            // Not Asio's accept, which would leave the socket open across exec.
            if (Fd socket{::accept4(acceptor_.native_handle(), nullptr, nullptr, SOCK_CLOEXEC)}) {
                accepted_(std::move(socket));
            } else if (errno != EAGAIN) {
                // Out of descriptors or memory. Callers wait in the backlog meanwhile.
                return pause_.set(50ms, [this] { wait(); });
            }
            wait();
        });
    }

    Unix::acceptor acceptor_;
    Timer pause_;
    std::function<void(Fd)> accepted_;
};

Listener::Listener(Loop& loop, Fd socket, std::function<void(Fd)> accepted)
    : state_{std::make_unique<State>(loop, std::move(socket), std::move(accepted))} {}

Listener::~Listener() = default;

}  // namespace berth
