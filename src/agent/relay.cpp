#include "agent/relay.h"

#include <sys/socket.h>

#include <google/protobuf/io/coded_stream.h>

#include "api/convert.h"
#include "proto/client.pb.h"

namespace berth {
namespace {

constexpr const char* controller_is_away = "the controller has stopped, or cannot write its store; see its log";

/// By its first tag, since the other requests may be large and are the controller's to read.
bool is_attach(std::string_view request) {
    google::protobuf::io::CodedInputStream input{reinterpret_cast<const std::uint8_t*>(request.data()),
                                                 static_cast<int>(request.size())};
    return input.ReadTag() >> 3 == proto::Request::kAttachFieldNumber;
}

}  // namespace

Relay::Relay(Loop& loop, Fd listener, Switchboard& switchboard)
    : loop_{loop},
      switchboard_{switchboard},
      identities_{loop},
      listener_{loop, std::move(listener), [this](Fd socket) { admit(std::move(socket)); }} {}

void Relay::use(Connection* controller) {
    controller_ = controller;
    excuse_.reset();
    for (const auto& [channel, id] : std::exchange(channels_, {}))
        turn_away(callers_.at(id), {Denial::Interrupted, controller_is_away});
}

void Relay::deliver(const proto::Answer& answer) {
    const auto channel = channels_.find(answer.channel());
    if (channel == channels_.end()) {
        if (answer.more()) tell_caller_gone(answer.channel());
        return;
    }
    Caller& caller = callers_.at(channel->second);
    caller.connection->send(answer.reply());
    if (answer.more()) {
        ++caller.chunks_unsent;
        return;
    }
    channels_.erase(channel);
    caller.channel = 0;
}

void Relay::admit(Fd socket) {
    ucred peer{};
    socklen_t size = sizeof peer;
    if (::getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return;
    const CallerId id{++last_caller_};
    Connection::Handlers handlers{
        .received = [this, id](std::string_view request) { return take_request(id, request); },
        .closed = [this, id] { drop(id); },
        .drained = [this, id] { note_drained(callers_.at(id)); },
    };
    callers_[id] = {std::make_unique<Connection>(loop_, std::move(socket), max_request_frame, std::move(handlers)),
                    Uid{peer.uid}, Gid{peer.gid}};
}

// One request at a time, so a caller who does not read can make the agent hold only a few replies.
bool Relay::take_request(CallerId id, std::string_view request) {
    Caller& caller = callers_.at(id);
    if (std::exchange(caller.is_asking, true)) return false;
    if (is_attach(request)) return hand_over(id, request);
    identities_.look_up(caller.uid, caller.gid,
                        [this, id, request = std::string{request}](const proto::Identity& identity) mutable {
                            forward(id, identity, std::move(request));
                        });
    return true;
}

bool Relay::hand_over(CallerId id, std::string_view request) {
    proto::Request parsed;
    if (request.size() > max_attach_bytes || !parse_message(request, parsed) || !parsed.has_attach()) return false;
    const Caller caller = std::move(callers_.extract(id).mapped());
    switchboard_.put_through(caller.connection->release(), caller.uid, parsed.attach());
    return true;
}

void Relay::forward(CallerId id, const proto::Identity& identity, std::string request) {
    const auto caller = callers_.find(id);
    if (caller == callers_.end()) return;
    if (controller_ == nullptr)
        return turn_away(caller->second, excuse_.value_or(Refusal{Denial::Unavailable, controller_is_away}));
    caller->second.channel = ++last_channel_;
    channels_[last_channel_] = id;

    proto::FromAgent message;
    proto::Relayed& relayed = *message.mutable_relayed();
    relayed.set_channel(last_channel_);
    *relayed.mutable_caller() = identity;
    relayed.set_request(std::move(request));
    controller_->send(message);
}

void Relay::note_drained(Caller& caller) {
    const int chunks = std::exchange(caller.chunks_unsent, 0);
    if (caller.channel == 0) {
        caller.is_asking = false;
        return;
    }
    proto::FromAgent message;
    message.set_chunk_delivered(caller.channel);
    for (int chunk = 0; chunk < chunks; ++chunk) controller_->send(message);
}

void Relay::drop(CallerId id) {
    const std::uint64_t channel = callers_.extract(id).mapped().channel;
    if (channels_.erase(channel) > 0) tell_caller_gone(channel);
}

void Relay::tell_caller_gone(std::uint64_t channel) {
    proto::FromAgent message;
    message.set_caller_gone(channel);
    controller_->send(message);
}

void Relay::turn_away(Caller& caller, const Refusal& refusal) {
    caller.channel = 0;
    caller.connection->send(refusal_reply(refusal));
}

}  // namespace berth
