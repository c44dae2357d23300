#include "net/loop.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>

namespace berth {

namespace asio = boost::asio;

Loop::Loop() : context_{std::make_unique<asio::io_context>(1)} {}
Loop::~Loop() = default;

void Loop::run() {
    asio::signal_set signals{*context_, SIGTERM, SIGINT};
    signals.async_wait([this](auto&&...) { stop(); });
    context_->run();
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

Workers::Workers(Loop& loop, int threads) : loop_{loop}, pool_{std::make_unique<asio::thread_pool>(threads)} {}
Workers::~Workers() = default;

void Workers::post(Task task) { asio::post(*pool_, std::move(task)); }

}  // namespace berth
