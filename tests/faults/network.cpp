#include "faults/network.h"

#include <utility>

namespace berth::faults {
namespace {

constexpr std::size_t agent_side = 0;
constexpr std::size_t controller_side = 1;
constexpr Moment longest_silence = 3500ms;

}  // namespace

void Network::listen(Process process, Acceptor accept) {
    std::erase_if(listeners_, [](const auto& listener) { return listener.first->is_over; });
    listeners_.emplace_back(std::move(process), std::move(accept));
}

std::optional<Network::Socket> Network::dial(const std::string& host, Handlers handlers) {
    if (listeners_.empty() || cut_off_until_[host] > world_.now()) return std::nullopt;
    const auto& [process, accept] = listeners_[world_.below(listeners_.size())];
    if (!world_.is_awake(process)) return std::nullopt;
    Socket socket{lines_.emplace_back(std::make_shared<Line>(host)), agent_side};
    open(socket, std::move(handlers));
    accept(host, {socket.line, controller_side});
    if (world_.strikes(25)) partition(host, world_.up_to(8s));
    return socket;
}

void Network::open(const Socket& socket, Handlers handlers) {
    socket.line->ends[socket.side].handlers = std::move(handlers);
}

void Network::send(const Socket& from, std::string bytes) {
    carry(from, [this, bytes = std::move(bytes)](const Socket& to) {
        if (world_.strikes(80)) return sever(to);
        to.line->ends[to.side].handlers.received(bytes);
    });
}

void Network::close(const Socket& socket) {
    socket.line->ends[socket.side].is_open = false;
    carry(socket, [this](const Socket& to) { hang_up(to); });
}

void Network::sever(const Socket& socket) {
    if (std::exchange(socket.line->is_severed, true)) return;
    world_.note(socket.line->host, "connection breaks");
    for (const std::size_t side : {agent_side, controller_side}) {
        const Moment delay = world_.up_to(world_.one_in(4) ? 25s : 1s);
        world_.after(delay, socket.line->ends[side].handlers.process,
                     [this, end = Socket{socket.line, side}] { hang_up(end); });
    }
}

void Network::sever_any() {
    const auto lines = lines_in_use();
    if (!lines.empty()) sever({lines[world_.below(lines.size())]});
}

void Network::partition(const std::string& host, Moment length) {
    world_.note(host, "partition");
    cut_off_until_[host] = std::max(cut_off_until_[host], world_.now() + length);
    for (const auto& line : lines_in_use()) {
        if (line->host == host && world_.one_in(2)) tire_of(line);
    }
}

void Network::notice_pause(const Process& controller) {
    for (const auto& line : lines_in_use()) {
        if (line->ends[controller_side].handlers.process == controller && !world_.one_in(5)) tire_of(line);
    }
}

void Network::carry(const Socket& from, std::function<void(const Socket&)> arrive) {
    Moment delay = world_.latency();
    // TCP sends again less and less often, so it may be a while in noticing that a partition has healed.
    if (const Moment left = cut_off_until_[from.line->host] - world_.now(); left > 0ms)
        delay += left + world_.up_to(5s);
    const Socket to{from.line, 1 - from.side};
    End& end = to.line->ends[to.side];
    end.inbox.post(world_, delay, end.handlers.process, [to, &end, arrive = std::move(arrive)] {
        if (end.is_open && !to.line->is_severed) arrive(to);
    });
}

void Network::hang_up(const Socket& socket) {
    const End& end = socket.line->ends[socket.side];
    if (!end.is_open) return;
    close(socket);
    end.handlers.closed();
}

void Network::tire_of(const std::shared_ptr<Line>& line) {
    world_.after(longest_silence, line->ends[agent_side].handlers.process,
                 [this, line] { hang_up({line, agent_side}); });
}

std::vector<std::shared_ptr<Network::Line>> Network::lines_in_use() {
    std::erase_if(lines_, [](const auto& line) { return line->is_severed || !line->ends[agent_side].is_open; });
    return lines_;
}

}  // namespace berth::faults
