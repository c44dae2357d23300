/// A daemon's event loop, its timers and descriptors, and the threads that do what would block it.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>

#include "base/fd.h"

namespace boost::asio {
class io_context;   // NOLINT(readability-identifier-naming)
class thread_pool;  // NOLINT(readability-identifier-naming)
}  // namespace boost::asio

namespace berth {

using Task = std::move_only_function<void()>;

class Loop {
public:
    Loop();
    ~Loop();

    /// Runs tasks until `stop`, SIGTERM or SIGINT. It logs any that keeps the processor for `noteworthy` or longer.
    void run(std::optional<std::chrono::milliseconds> noteworthy = std::nullopt);
    void stop();

    /// Runs `task` after those that are ready. Any thread may call this.
    void post(Task task);

    boost::asio::io_context& context() { return *context_; }

private:
    std::unique_ptr<boost::asio::io_context> context_;
};

class Timer {
public:
    explicit Timer(Loop& loop);
    Timer(const Timer&) = delete;
    ~Timer();

    /// Replaces the task that was set before, unless that has run.
    void set(std::chrono::nanoseconds delay, Task task);
    void cancel();

private:
    struct State;
    std::shared_ptr<State> state_;
};

/// Owns a descriptor and waits for it. Destruction drops the tasks that wait.
class Watch {
public:
    Watch(Loop& loop, Fd descriptor);
    ~Watch();

    /// Each runs `task` once, also if the descriptor has failed or ended.
    void when_readable(Task task);
    void when_writable(Task task);

    int descriptor() const;

private:
    struct State;
    std::shared_ptr<State> state_;
};

/// With one thread, work is done in the order given. Destruction waits for the work that has begun.
class Workers {
public:
    Workers(Loop& loop, int threads);
    ~Workers();

    /// Runs `work` on a worker, and then gives its result to `then` on the loop.
    template <class Work, class Then>
    void run(Work work, Then then) {
        post([this, work = std::move(work), then = std::move(then)]() mutable {
            loop_.post([result = work(), then = std::move(then)]() mutable { then(std::move(result)); });
        });
    }

private:
    void post(Task task);

    Loop& loop_;
    std::unique_ptr<boost::asio::thread_pool> pool_;
};

}  // namespace berth
