#include <sys/socket.h>

#include <array>

#include <gtest/gtest.h>

#include "api/ports.h"
#include "api/unix_socket.h"

namespace berth {
namespace {

TEST(Packets, ADescriptorGoesWithItsOwnPacket) {
    const auto [near, far] = make_socket_pair(SOCK_SEQPACKET | SOCK_NONBLOCK).value();
    ASSERT_TRUE(send_with_fd(near.get(), "bare", -1));
    ASSERT_TRUE(send_with_fd(near.get(), "laden", memory_file("text", "enclosed").value().get()));

    std::array<char, 16> room{};
    EXPECT_FALSE(receive_with_fd(far.get(), room).value().enclosed);
    const Packet laden = receive_with_fd(far.get(), room).value();
    EXPECT_EQ(std::string_view(room.data(), laden.size), "laden");
    EXPECT_EQ(read_start(laden.enclosed.get(), 100), "enclosed");
    EXPECT_FALSE(receive_with_fd(far.get(), room));
}

TEST(Ports, OneThatTheKernelChoseCanBeAskedForUntilSomeoneListens) {
    const Fd reserved = bind_port(0).value();
    const std::uint16_t port = port_of(reserved).value();
    const Fd listener = bind_port(port).value();
    ASSERT_EQ(::listen(listener.get(), 1), 0);
    EXPECT_FALSE(bind_port(port));
}

}  // namespace
}  // namespace berth
