/// TLS 1.3 between hosts. Each end trusts its cluster's authority and no other.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "api/framing.h"
#include "net/socket.h"
#include "trust/badge.h"

struct ssl_st;  // NOLINT(readability-identifier-naming)

namespace berth {

/// What this end shows and what it trusts. Copies share it.
class TlsContext {
public:
    /// From PEM: a key, its certificate and the authority's.
    static Result<TlsContext> of(std::string_view credentials);
    /// For a host that has yet to join. It shows nothing, and trusts the authority with this fingerprint.
    static Result<TlsContext> pinned_to(std::string pin);

    const Badge& badge() const;

private:
    friend class TlsSocket;
    struct Shared;

    std::shared_ptr<Shared> shared_;
};

class TlsSocket final : public Socket {
public:
    enum class Side : std::uint8_t { Caller, Callee };
    /// May destroy the socket.
    using Then = std::move_only_function<void(Result<>)>;

    /// The most that a peer can send before it is admitted.
    static constexpr std::size_t max_greeting_bytes = 4096;

    TlsSocket(Loop& loop, Fd socket, TlsContext context, Side side);

    /// A caller may show no certificate, but one that either end shows must be valid.
    void shake_hands(Then then);
    std::optional<Badge> peer() const;

    /// The one short message that each end sends first. Nothing behind it is read.
    void send_greeting(const Message& message);
    void receive_greeting(Message& message, Then then);

    Count read(std::span<char> room) override;
    Count write(std::string_view bytes) override;
    void when_readable(Task task) override;

private:
    struct Free {
        void operator()(ssl_st* session) const;
    };

    /// After a call that moved nothing. If it cannot be tried again, `fault_` says why.
    bool may_retry(int result);

    TlsContext context_;
    std::unique_ptr<ssl_st, Free> session_;
    std::string greeting_;
    std::string fault_;
    bool has_ended_ = false;
    Timer at_once_;
};

}  // namespace berth
