/// Calling another host: from its name to a connection that it has admitted.
#pragma once

#include <memory>

#include "model/refusal.h"
#include "net/tcp.h"
#include "net/tls.h"
#include "proto/trust.pb.h"

namespace berth {

/// Each step has a time limit. Destroying a call gives it up.
class Call {
public:
    struct Wish {
        Endpoint endpoint;
        TlsContext tls;
        /// The opening is sent only to a peer that passes this.
        std::function<Result<>(const Badge&)> vet;
        proto::Opening opening;
    };

    struct Admitted {
        std::unique_ptr<TlsSocket> socket;
        proto::Admission admission;
    };

    /// Gets the peer's refusal, or Unavailable if it was not reached. May destroy the call.
    using Then = std::move_only_function<void(Verdict<Admitted>)>;

    Call(Loop& loop, Workers& resolver, Wish wish, Then then);
    Call(const Call&) = delete;

private:
    void connect_next(const std::string& last_fault);
    void open();
    void conclude();
    void give_up(const std::string& fault);

    /// Goes on to `next` unless the step has failed.
    TlsSocket::Then and_then(void (Call::*next)());

    Loop& loop_;
    Wish wish_;
    Then then_;
    std::shared_ptr<Call*> self_;  // A look-up cannot be stopped, and may outlast the call.
    std::vector<Address> untried_;
    std::unique_ptr<TlsSocket> socket_;
    proto::Admission admission_;
    Timer patience_;
};

/// For `Wish::vet`.
Result<> expect_controller(const Badge& peer);

}  // namespace berth
