/// Everything that srun prints while tasks run, in one order. It never blocks, so srun still hears
/// signals and the controller while its reader is slow.
#pragma once

#include <poll.h>

#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

namespace berth::cli::srun {

class Outlet {
public:
    void add(int fd, std::string_view bytes);
    /// Writes what can be written now.
    void flush();

    bool is_empty() const { return chunks_.empty(); }
    /// Whether to stop taking output from the nodes, which then slows the tasks.
    bool is_full() const { return bytes_ >= capacity; }
    pollfd interest() const { return {chunks_.empty() ? -1 : chunks_.front().fd, POLLOUT}; }

    /// From now on, what a reader is not ready for is dropped.
    void stop_waiting();

    /// The `errno` of the first write that failed. What cannot be written is dropped.
    std::optional<int> error() const { return error_; }

private:
    static constexpr std::size_t capacity = 64 << 10;

    struct Chunk {
        int fd;
        std::string bytes;
        std::size_t written = 0;
    };

    /// Returns whether the chunk is dealt with.
    bool write(Chunk& chunk);

    std::deque<Chunk> chunks_;
    std::size_t bytes_ = 0;
    bool is_waiting_ = true;
    std::optional<int> error_;
};

}  // namespace berth::cli::srun
