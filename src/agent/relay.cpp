#include "agent/relay.h"

#include <sys/socket.h>

#include <fmt/core.h>
#include <google/protobuf/io/coded_stream.h>

#include "api/convert.h"
#include "proto/client.pb.h"

namespace berth {
namespace {

constexpr const char* controller_is_away = "the controller has stopped, or cannot write its store; see its log";
/// What a chunk of a listing costs the controller. So one user's listings take about a quarter of its time at most.
constexpr int requests_per_chunk = 5;

/// By its first tag, since a request may be large and is the controller's to read.
std::uint32_t kind_of(std::string_view request) {
    google::protobuf::io::CodedInputStream input{reinterpret_cast<const std::uint8_t*>(request.data()),
                                                 static_cast<int>(request.size())};
    return input.ReadTag() >> 3;
}

}  // namespace

Relay::Relay(Loop& loop, Fd listener, Switchboard& switchboard, Allowances& allowances)
    : loop_{loop},
      switchboard_{switchboard},
      allowances_{allowances},
      identities_{loop},
      listener_{loop, std::move(listener), [this](Fd socket) { admit(std::move(socket)); }} {}

void Relay::use(Connection* controller) {
    controller_ = controller;
    excuse_.reset();
    for (const auto& [channel, id] : std::exchange(channels_, {}))
        turn_away(callers_.at(id), {Denial::Interrupted, controller_is_away});
}

void Relay::deliver(const proto::Answer& answer) {
    allowances_.note_answer(answer.channel());
    const auto channel = channels_.find(answer.channel());
    if (channel == channels_.end()) {
        if (answer.more()) tell_caller_gone(answer.channel());
        return;
    }
    Caller& caller = callers_.at(channel->second);
    caller.unsent_bytes += answer.reply().size();
    if (!caller.is_within_allowance()) return drop(channel->second);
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
    std::shared_ptr<Allowances::Seat> seat = allowances_.seat(Uid{peer.uid});
    if (!seat) {
        const std::string cause =
            fmt::format("you have {} connections to the cluster from this host, which is the limit",
                        allowances_.limits().connections);
        std::ignore = send_message(socket.get(), refusal_reply({Denial::Unavailable, cause}));
        return;
    }
    const CallerId id{++last_caller_};
    Connection::Handlers handlers{
        .received = [this, id](std::string_view request) { return take_request(id, request); },
        .closed = [this, id] { drop(id); },
        .drained = [this, id] { note_drained(id); },
        .resized =
            [this, id](std::size_t bytes) {
                Caller& caller = callers_.at(id);
                caller.inbox_bytes = bytes;
                return caller.is_within_allowance();
            },
    };
    callers_[id] = {std::move(seat),
                    std::make_unique<Connection>(loop_, std::move(socket), max_request_frame, std::move(handlers)),
                    Uid{peer.uid}, Gid{peer.gid}};
}

// One request at a time, so a caller who does not read can make the agent hold only a few replies.
bool Relay::take_request(CallerId id, std::string_view request) {
    Caller& caller = callers_.at(id);
    if (std::exchange(caller.is_asking, true)) return false;
    if (kind_of(request) == proto::Request::kAttachFieldNumber) return hand_over(id, request);
    caller.request = request;
    if (!caller.is_within_allowance()) return false;
    identities_.look_up(caller.uid, caller.gid, [this, id](const proto::Identity& identity) {
        if (const auto asker = callers_.find(id); asker != callers_.end())
            allowances_.in_turn(asker->second.seat, 1, [this, id, &identity] { return forward(id, identity); });
    });
    return true;
}

bool Relay::hand_over(CallerId id, std::string_view request) {
    proto::Request parsed;
    if (request.size() > max_attach_bytes || !parse_message(request, parsed) || !parsed.has_attach()) return false;
    const Caller caller = std::move(callers_.extract(id).mapped());
    switchboard_.put_through({caller.connection->release(), caller.seat}, caller.uid, parsed.attach());
    return true;
}

std::optional<std::uint64_t> Relay::forward(CallerId id, const proto::Identity& identity) {
    Caller& caller = callers_.at(id);
    std::string request = std::exchange(caller.request, {});
    if (controller_ == nullptr) {
        turn_away(caller, excuse_.value_or(Refusal{Denial::Unavailable, controller_is_away}));
        return std::nullopt;
    }
    caller.channel = ++last_channel_;
    channels_[last_channel_] = id;
    const std::uint32_t kind = kind_of(request);
    caller.is_listing = kind == proto::Request::kListJobsFieldNumber || kind == proto::Request::kListHistoryFieldNumber;

    proto::FromAgent message;
    proto::Relayed& relayed = *message.mutable_relayed();
    relayed.set_channel(last_channel_);
    *relayed.mutable_caller() = identity;
    relayed.set_request(std::move(request));
    controller_->send(message);
    const bool may_wait = kind == proto::Request::kWaitFieldNumber || kind == proto::Request::kAttendFieldNumber;
    return may_wait ? std::nullopt : std::optional{last_channel_};
}

void Relay::note_drained(CallerId id) {
    Caller& caller = callers_.at(id);
    caller.unsent_bytes = 0;
    std::ignore = caller.is_within_allowance();
    const int chunks = std::exchange(caller.chunks_unsent, 0);
    if (caller.channel == 0) {
        caller.is_asking = false;
        return;
    }
    for (int chunk = 0; chunk < chunks; ++chunk) {
        allowances_.in_turn(caller.seat, requests_per_chunk,
                            [this, channel = caller.channel] { return acknowledge(channel); });
    }
}

/// That makes the controller send another chunk.
std::optional<std::uint64_t> Relay::acknowledge(std::uint64_t channel) {
    const auto open = channels_.find(channel);
    if (open == channels_.end()) return std::nullopt;
    proto::FromAgent message;
    message.set_chunk_delivered(channel);
    controller_->send(message);
    return callers_.at(open->second).is_listing ? std::optional{channel} : std::nullopt;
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
