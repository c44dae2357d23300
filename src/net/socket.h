/// A stream socket that never blocks the loop.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "net/loop.h"

namespace berth {

/// Destroying a socket closes it, and drops the tasks that wait for it.
class Socket {
public:
    /// How many bytes moved, which is zero if none can yet. Unset once none ever will.
    using Count = std::optional<std::size_t>;

    Socket(Loop& loop, Fd socket) : watch_{loop, std::move(socket)} {}
    virtual ~Socket() = default;

    virtual Count read(std::span<char> room);
    /// What was not taken must be offered again, ahead of anything else.
    virtual Count write(std::string_view bytes);
    /// The peer reads to the end, and may still write.
    void finish_writing();

    virtual void when_readable(Task task) { watch_.when_readable(std::move(task)); }
    void when_writable(Task task) { watch_.when_writable(std::move(task)); }

    int descriptor() const { return watch_.descriptor(); }

private:
    Watch watch_;
};

}  // namespace berth
