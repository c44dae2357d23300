#include "net/connection.h"

#include <sys/socket.h>

#include <random>

#include <gtest/gtest.h>

namespace berth {
namespace {

TEST(Connection, MessagesOfAnySizeArriveWholeAndInOrderThoughTheSocketIsFull) {
    std::mt19937 random{1};
    std::vector<std::string> messages;
    messages.reserve(400);
    for (int count = 0; count < 400; ++count)
        messages.emplace_back(random() % (1 << random() % 20), static_cast<char>(count));

    Loop loop;
    auto [near, far] = make_socket_pair(SOCK_STREAM).value();
    Connection sender{loop, std::move(near), max_frame, {.closed = [&] { loop.stop(); }}};
    std::size_t sent = 0;
    for (; sent < messages.size() / 2; ++sent) sender.send(messages[sent]);
    std::vector<std::string> received;
    const auto receive = [&](std::string_view body) {
        received.emplace_back(body);
        if (sent < messages.size()) sender.send(messages[sent++]);
        return received.size() < messages.size();
    };
    const Connection receiver{loop, std::move(far), max_frame, {.received = receive, .closed = [] {}}};
    loop.run();

    EXPECT_TRUE(received == messages);
}

}  // namespace
}  // namespace berth
