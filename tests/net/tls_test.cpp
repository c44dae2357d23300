#include <netinet/in.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <csignal>
#include <thread>

#include <gmock/gmock.h>

#include "net/call.h"
#include "net/gate.h"
#include "trust/authority.h"

namespace berth {
namespace {

using testing::HasSubstr;

std::pair<Fd, Fd> socket_pair() {
    std::array<int, 2> ends{};
    EXPECT_EQ(::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
    return {Fd{ends[0]}, Fd{ends[1]}};
}

/// A controller's gate on loopback, which admits all who shake hands.
class Tls : public testing::Test {
protected:
    Tls() { std::signal(SIGPIPE, SIG_IGN); }

    static TlsContext context_of(const Authority& issuer, Clearance clearance, Duration life = 1h) {
        const Badge badge{"c1", clearance, MemberId{7}, wall_clock() + life};
        return TlsContext::of(issuer.make_credentials(wall_clock(), badge).value()).value();
    }

    Fd listen_on_loopback() {
        Fd socket{::socket(AF_INET, SOCK_STREAM, 0)};
        sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
        socklen_t size = sizeof address;
        auto* const bytes = reinterpret_cast<sockaddr*>(&address);
        EXPECT_EQ(::bind(socket.get(), bytes, size) | ::listen(socket.get(), SOMAXCONN) |
                      ::getsockname(socket.get(), bytes, &size),
                  0);
        endpoint.port = ntohs(address.sin_port);
        return socket;
    }

    /// Returns why the call failed, or nothing.
    std::string call(TlsContext tls, proto::Opening opening = {}) {
        std::string fault;
        const Call call{loop,
                        resolver,
                        {endpoint, std::move(tls), expect_controller, std::move(opening)},
                        [&](Verdict<Call::Admitted> admitted) {
                            if (admitted) caller = std::move(admitted->socket);
                            if (!admitted) fault = admitted.error().hint;
                            loop.stop();
                        }};
        loop.run();
        return fault;
    }

    Loop loop;
    Workers resolver{loop, 1};
    Endpoint endpoint{"127.0.0.1"};
    Authority authority = Authority::found(wall_clock()).value();
    Authority other = Authority::found(wall_clock()).value();
    TlsContext controller = context_of(authority, Clearance::Controller);
    std::optional<Visitor> visitor;
    std::unique_ptr<TlsSocket> caller;
    Gate gate{loop, listen_on_loopback(), controller, [this](Visitor arrived) {
                  visitor.emplace(std::move(arrived)).socket->send_greeting(proto::Admission{});
              }};
};

TEST_F(Tls, TheGateLearnsTheCallersBadge) {
    const TlsContext host = context_of(authority, Clearance::Admin);
    EXPECT_EQ(call(host), "");
    EXPECT_EQ(visitor.value().badge, host.badge());
    EXPECT_EQ(host.badge().clearance, Clearance::Admin);
    EXPECT_EQ(host.badge().member, MemberId{7});
}

TEST_F(Tls, ANewHostKnowsTheControllerByItsPin) {
    EXPECT_EQ(call(TlsContext::pinned_to(authority.pin()).value()), "");
    EXPECT_EQ(visitor.value().badge, std::nullopt);
}

TEST_F(Tls, AnotherPinGetsNoOpening) {
    EXPECT_THAT(call(TlsContext::pinned_to(other.pin()).value()), HasSubstr("from another authority"));
    EXPECT_FALSE(visitor);
}

TEST_F(Tls, ShowingTheRightAuthorityDoesNotMakeACertificateItsOwn) {
    const std::string forged = other.make_credentials(wall_clock(), controller.badge()).value();
    const auto last_certificate = [](const std::string& pem) { return pem.rfind("-----BEGIN CERTIFICATE"); };
    controller = TlsContext::of(forged.substr(0, last_certificate(forged)) +
                                authority.pem().substr(last_certificate(authority.pem())))
                     .value();
    EXPECT_THAT(call(TlsContext::pinned_to(authority.pin()).value()), HasSubstr("certificate"));
    EXPECT_FALSE(visitor);
}

TEST_F(Tls, AHostCannotPassForTheController) {
    controller = context_of(authority, Clearance::Admin);
    EXPECT_THAT(call(TlsContext::pinned_to(authority.pin()).value()), HasSubstr("not the controller"));
    EXPECT_FALSE(visitor);
}

TEST_F(Tls, AnExpiredCertificateIsRefused) {
    EXPECT_THAT(call(context_of(authority, Clearance::Host, -1min)), HasSubstr("expired"));
    EXPECT_FALSE(visitor);
}

TEST_F(Tls, ALargeOpeningIsRefused) {
    proto::Opening opening;
    opening.mutable_join()->set_secret(std::string(TlsSocket::max_greeting_bytes, 'x'));
    EXPECT_NE(call(TlsContext::pinned_to(authority.pin()).value(), opening), "");
    EXPECT_FALSE(visitor);
}

TEST_F(Tls, ACrowdPushesOutNoCallerThatHasJustComeAndKeepsNoneOutForGood) {
    rlimit descriptors{};
    ::getrlimit(RLIMIT_NOFILE, &descriptors);
    descriptors.rlim_cur = descriptors.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &descriptors);
    std::vector<Fd> crowd;
    const Address address = resolve(endpoint).value().front();
    while (crowd.size() < Gate::max_waiting) crowd.push_back(start_connecting(address).value());

    const auto start = std::chrono::steady_clock::now();
    EXPECT_EQ(call(context_of(authority, Clearance::Host)), "");
    EXPECT_GE(std::chrono::steady_clock::now() - start, 2s);
}

TEST_F(Tls, TwoSplicesCarryAllThatWasSentBeforeAClose) {
    ASSERT_EQ(call(context_of(authority, Clearance::Host)), "");
    auto [command, near] = socket_pair();
    auto [far, shepherd] = socket_pair();
    int open = 2;
    const auto ended = [&] { --open == 0 ? loop.stop() : void(); };
    const Splice first{{std::make_unique<Socket>(loop, std::move(near)), "early "}, {std::move(caller)}, ended};
    const Splice second{{std::move(visitor->socket)}, {std::make_unique<Socket>(loop, std::move(far))}, ended};

    std::string sent;
    for (int number = 0; sent.size() < 8 << 20; ++number) sent += std::to_string(number);
    std::string received;
    std::jthread writer{
        [&, socket = std::move(command)]() mutable { EXPECT_TRUE(write_all(Fd{std::move(socket)}.get(), sent)); }};
    std::jthread reader{[&, socket = std::move(shepherd)]() mutable {
        std::this_thread::sleep_for(100ms);  // Until every buffer on the way is full.
        received = read_all(Fd{std::move(socket)}.get(), 16 << 20).value();
    }};
    loop.run();
    reader.join();
    EXPECT_TRUE(received == "early " + sent) << received.size();
}

}  // namespace
}  // namespace berth
