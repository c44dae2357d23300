/// Passes commands' requests to the controller, with who the kernel says is asking, and the replies back.
#pragma once

#include <map>

#include "agent/allowances.h"
#include "agent/identities.h"
#include "agent/switchboard.h"
#include "model/refusal.h"
#include "net/connection.h"
#include "proto/agent.pb.h"

namespace berth {

class Relay {
public:
    /// A command that asks to attach is handed to `switchboard`.
    Relay(Loop& loop, Fd listener, Switchboard& switchboard, Allowances& allowances);

    /// Null while there is no controller. Requests that the last one had not answered are refused.
    void use(Connection* controller);
    /// Why there is none, until there next is one.
    void set_excuse(Refusal excuse) { excuse_ = std::move(excuse); }
    void deliver(const proto::Answer& answer);

private:
    struct Caller {
        std::shared_ptr<Allowances::Seat> seat;
        std::unique_ptr<Connection> connection;
        Uid uid{};
        Gid gid{};
        bool is_asking = false;
        bool is_listing = false;
        std::string request;        // Until its turn.
        std::uint64_t channel = 0;  // Zero unless the controller has its request.
        int chunks_unsent = 0;
        std::size_t inbox_bytes = 0;
        std::size_t unsent_bytes = 0;

        bool is_within_allowance() const { return seat->hold(inbox_bytes + request.size() + unsent_bytes); }
    };
    enum class CallerId : std::uint64_t {};

    void admit(Fd socket);
    bool take_request(CallerId id, std::string_view request);
    bool hand_over(CallerId id, std::string_view request);
    std::optional<std::uint64_t> forward(CallerId id, const proto::Identity& identity);
    void note_drained(CallerId id);
    std::optional<std::uint64_t> acknowledge(std::uint64_t channel);
    void drop(CallerId id);
    void tell_caller_gone(std::uint64_t channel);
    static void turn_away(Caller& caller, const Refusal& refusal);

    Loop& loop_;
    Switchboard& switchboard_;
    Connection* controller_ = nullptr;
    std::optional<Refusal> excuse_;
    Allowances& allowances_;
    std::map<CallerId, Caller> callers_;
    std::map<std::uint64_t, CallerId> channels_;
    std::uint64_t last_caller_ = 0;
    std::uint64_t last_channel_ = 0;
    Identities identities_;
    Listener listener_;
};

}  // namespace berth
