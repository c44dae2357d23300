#include "api/link.h"

#include <sys/socket.h>

#include <array>
#include <random>

#include <gtest/gtest.h>

#include "api/convert.h"
#include "proto/tasks.pb.h"

namespace berth {
namespace {

struct End {
    Link link;
    std::string sent;
    std::string received;

    void send(const std::string& bytes) {
        proto::FilePart part;
        part.set_bytes(bytes);
        link.send(part);
        sent += bytes;
    }
    void receive() {
        for (proto::FilePart part; link.receive(part);) received += part.bytes();
    }
};

void connect(std::array<End, 2>& ends) {
    auto [one, other] = make_socket_pair(SOCK_STREAM).value();
    ends[0].link.connect(std::move(one));
    ends[1].link.connect(std::move(other));
}

TEST(Link, EveryMessageArrivesOnceAndInOrderHoweverOftenItIsCut) {
    for (unsigned seed = 0; seed < 30; ++seed) {
        std::mt19937 random{seed};
        std::array<End, 2> ends;
        for (int turn = 0; turn < 400; ++turn) {
            End& end = ends[random() % 2];
            switch (random() % 9) {
                case 0: connect(ends); break;
                case 1:
                case 2: end.send(std::string(random() % 4 == 0 ? 60'000 : 1, static_cast<char>(turn))); break;
                case 3: end.receive(); break;
                case 4:
                case 5: end.link.read(); break;
                default: end.link.write();
            }
        }
        connect(ends);
        for (int turn = 0; turn < 400; ++turn) {
            End& end = ends[turn % 2];
            end.link.read();
            end.receive();
            end.link.write();
        }
        EXPECT_TRUE(ends[0].received == ends[1].sent && ends[1].received == ends[0].sent) << seed;
        EXPECT_TRUE(ends[0].link.is_delivered() && ends[1].link.is_delivered()) << seed;
    }
}

TEST(Link, ASenderIsHeldBackUntilTheReaderHasDealtWithItsMessages) {
    std::array<End, 2> ends;
    connect(ends);
    auto& [sender, reader] = ends;
    const auto carry = [&] {
        for (int turn = 0; turn < 100; ++turn) {
            ends[turn % 2].link.read();
            ends[turn % 2].link.write();
        }
    };
    while (!sender.link.is_congested()) sender.send(std::string(1000, 'x'));
    carry();
    EXPECT_TRUE(sender.link.is_congested());
    reader.receive();
    carry();
    EXPECT_TRUE(sender.link.is_delivered());
}

TEST(Link, ARefusalOrNonsenseEndsTheConnection) {
    for (const auto& [bytes, denial] : {std::pair{refusal_segment({Denial::AccessDenied}), Denial::AccessDenied},
                                        std::pair{std::string{"GET / HTTP/1.1"}, Denial::BadRequest}}) {
        auto [near, far] = make_socket_pair(SOCK_STREAM).value();
        Link link;
        link.connect(std::move(near));
        ASSERT_TRUE(send_bytes(far.get(), bytes));
        link.read();
        EXPECT_FALSE(link.is_connected());
        EXPECT_EQ(link.refusal()->denial, denial);
    }
}

TEST(Link, AnAgentsRefusalOfAnyRequestIsNotTakenForAMessage) {
    auto [near, far] = make_socket_pair(SOCK_STREAM).value();
    Link link;
    link.connect(std::move(near));
    ASSERT_TRUE(send_message(far.get(), refusal_reply({Denial::Unavailable, "too many connections"})));
    link.read();

    proto::FilePart part;
    EXPECT_FALSE(link.receive(part));
    ASSERT_TRUE(link.refusal());
    EXPECT_EQ(link.refusal()->denial, Denial::Unavailable);
    EXPECT_EQ(link.refusal()->hint, "too many connections");
}

}  // namespace
}  // namespace berth
