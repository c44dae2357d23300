#include "net/loop.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <fmt/core.h>

#include "net/log.h"

namespace berth {
namespace {

namespace asio = boost::asio;

/// This thread's, which leaves out its waiting.
std::chrono::nanoseconds processor_time() {
    timespec time{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
}

}  // namespace

Loop::Loop() : context_{std::make_unique<asio::io_context>(1)} {}
Loop::~Loop() = default;

void Loop::run(std::optional<std::chrono::milliseconds> noteworthy) {
    asio::signal_set signals{*context_, SIGTERM, SIGINT};
    signals.async_wait([this](boost::system::error_code cancelled, int) {
        if (!cancelled) stop();  // Or the wait of an earlier run would end this one.
    });
    context_->restart();
    if (!noteworthy) return static_cast<void>(context_->run());
    for (auto before = processor_time(); context_->run_one() > 0;) {
        const auto now = processor_time();
        const auto taken = std::chrono::floor<std::chrono::milliseconds>(now - std::exchange(before, now));
        if (taken >= *noteworthy) log::info(fmt::format("one event held the loop for {} ms", taken.count()));
    }
}

void Loop::stop() { context_->stop(); }
void Loop::post(Task task) { asio::post(*context_, std::move(task)); }

struct Timer::State {
    asio::steady_timer timer;
    std::uint64_t settings = 0;
};

Timer::Timer(Loop& loop) : state_{std::make_shared<State>(asio::steady_timer{loop.context()})} {}
Timer::~Timer() = default;

void Timer::set(std::chrono::nanoseconds delay, Task task) {
    state_->timer.expires_after(delay);
    // Asio cannot cancel a wait that has expired and not yet been handled, so each checks for itself.
    state_->timer.async_wait(
        [weak = std::weak_ptr{state_}, setting = ++state_->settings, task = std::move(task)](auto) mutable {
            if (const auto state = weak.lock(); state && state->settings == setting) task();
        });
}

void Timer::cancel() {
    ++state_->settings;
    state_->timer.cancel();
}

struct Watch::State : std::enable_shared_from_this<State> {
    using Descriptor = asio::posix::stream_descriptor;

    State(Loop& loop, Fd owned) : descriptor{loop.context(), owned.release()} {}

    void wait(Descriptor::wait_type event, Task task) {
        descriptor.async_wait(event, [weak = weak_from_this(), task = std::move(task)](auto) mutable {
            if (!weak.expired()) task();
        });
    }

    Descriptor descriptor;
};

Watch::Watch(Loop& loop, Fd descriptor) : state_{std::make_shared<State>(loop, std::move(descriptor))} {}
Watch::~Watch() = default;

void Watch::when_readable(Task task) { state_->wait(State::Descriptor::wait_read, std::move(task)); }
void Watch::when_writable(Task task) { state_->wait(State::Descriptor::wait_write, std::move(task)); }
int Watch::descriptor() const { return state_->descriptor.native_handle(); }

Workers::Workers(Loop& loop, int threads) : loop_{loop}, pool_{std::make_unique<asio::thread_pool>(threads)} {}
Workers::~Workers() = default;

void Workers::post(Task task) { asio::post(*pool_, std::move(task)); }

}  // namespace berth
