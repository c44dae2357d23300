/// Two sockets joined, so that each one's peer hears the other's.
#pragma once

#include <memory>
#include <string>

#include "net/socket.h"

namespace berth {

/// A socket, and what has been read from it already.
struct Opened {
    std::unique_ptr<Socket> socket;
    std::string read;
};

/// It holds one block each way, so a slow reader slows the writer. A peer's last bytes arrive before its end does.
class Splice {
public:
    /// Calls `ended`, which may destroy the splice, once both peers have closed.
    Splice(Opened one, Opened other, Task ended);
    Splice(const Splice&) = delete;

private:
    struct Way {
        Opened from;
        Socket* to = nullptr;
        bool is_over = false;
    };

    void flush(Way& way);
    void refill(Way& way);
    void pass(Way& way, std::string_view bytes);

    Way forth_;
    Way back_;
    Task ended_;
};

}  // namespace berth
