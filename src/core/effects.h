/// What the state machine asks of its shell.
#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "api/usage_sum.h"
#include "proto/agent.pb.h"

namespace berth {

/// One connection of an agent. A new connection gets a new number.
enum class AgentId : std::uint64_t {};

/// Where the replies to one request go.
struct Channel {
    AgentId agent{};
    std::uint64_t number = 0;

    auto operator<=>(const Channel&) const = default;
};

struct Outgoing {
    AgentId agent{};
    proto::ToAgent message;
    std::optional<JobId> payload_of;  // For a launch: the shell adds this submission's payload.
};

/// A request for a `Past` of each reference, with up to `keep` jobs in it.
struct Recall {
    Channel channel;
    std::vector<JobRef> refs;
    std::size_t keep = 0;
};

/// For MailProg. No part holds a control character but the body's newlines, and the recipient is a plain address.
struct Mail {
    std::string recipient;
    std::string subject;
    std::vector<std::string> environment;
    std::string body;
};

/// The shell stores `changes`, and only then does the rest.
struct Effects {
    Changes changes;
    std::vector<Outgoing> messages;
    std::vector<Recall> recalls;
    std::vector<std::pair<Channel, HistoryQuery>> histories;  // The shell streams these replies itself,
    std::vector<std::pair<Channel, JobId>> scripts;           // and sends these submissions' scripts.
    std::vector<std::pair<Channel, UsageSum>> sums;           // It answers these from the history.
    std::vector<Mail> mails;
    std::vector<Channel> reconfigurations;
    std::vector<std::pair<Channel, std::string>> host_requests;  // An admin's `manage_hosts`, for the shell to answer.
    std::vector<AgentId> hang_ups;
    std::vector<std::shared_ptr<const void>> rubbish;  // It may take a second to free, so the shell does that aside.

    proto::ToAgent& send(AgentId agent) { return messages.emplace_back(agent).message; }
};

/// Puts in each launch its job, which is among the changes. That is slow enough to leave to the shell, on any thread.
void complete_launches(Effects& effects);

/// The message that carries a reply.
Outgoing answer(Channel channel, const proto::Reply& reply);

}  // namespace berth
