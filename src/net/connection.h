/// Framed messages on sockets that never block the loop.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "api/framing.h"
#include "base/fd.h"
#include "net/splice.h"

namespace berth {

/// Destroying a connection closes it and silences its handlers, even from inside one of them.
class Connection {
public:
    struct Handlers {
        /// Returns false if the message is rubbish, which closes the connection.
        std::function<bool(std::string_view body)> received;
        /// Nothing more will come. Until then, sending to a peer that has gone does nothing.
        std::function<void()> closed;
        /// All that was sent has been taken by the kernel. May be empty.
        std::function<void()> drained;
        /// The room for a message on its way in is now so many bytes. False closes the connection. May be empty.
        std::function<bool(std::size_t)> resized;
    };

    /// A message of more than `max_bytes` closes the connection as soon as it is announced.
    Connection(Loop& loop, Fd socket, std::size_t max_bytes, Handlers handlers);
    Connection(Loop& loop, std::unique_ptr<Socket> socket, std::size_t max_bytes, Handlers handlers);
    Connection(const Connection&) = delete;
    ~Connection();

    /// What is sent in one turn of the loop leaves together.
    void send(const Message& message);
    void send(std::string_view body);

    /// From inside `received`: gives up the socket, with all that came behind that message.
    Opened release();

private:
    class State;
    std::shared_ptr<State> state_;
};

class Listener {
public:
    /// While `is_full`, callers wait in the kernel's backlog.
    Listener(Loop& loop, Fd socket, std::function<void(Fd)> accepted, std::function<bool()> is_full = {});
    Listener(const Listener&) = delete;

private:
    void wait();

    Watch watch_;
    Timer pause_;
    std::function<void(Fd)> accepted_;
    std::function<bool()> is_full_;
};

}  // namespace berth
