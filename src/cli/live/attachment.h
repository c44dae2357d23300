/// A command's link to an endpoint of a job on one node, and the tries that it takes to keep it up.
#pragma once

#include <optional>
#include <string>

#include "api/convert.h"
#include "api/link.h"
#include "api/state_dir.h"
#include "cli/live/waiting.h"

namespace berth::cli {

/// All but the endpoint.
proto::Attach attach_to(const Job& job, const std::string& node);

class Attachment {
public:
    /// It fails if nothing moves for as long as `patience`.
    Attachment(const StateDir& dir, const proto::Attach& attach, Duration patience = unlimited);

    const std::string& node() const { return node_; }
    Link& link() { return link_; }
    const Link& link() const { return link_; }

    /// Why no further try will be made.
    const std::optional<Refusal>& failure() const { return failure_; }

    /// When `dial` will next do something.
    Instant due() const;
    void dial();

    /// After a poll of the link's interest.
    void read(const pollfd& polled);

private:
    std::string socket_path_;
    std::string node_;
    std::string opening_;
    bool resumes_;  // Other endpoints than a step's tasks last for one connection.
    Link link_;
    Backoff retry_;
    Duration patience_;
    Instant last_move_ = Clock::now();
    Refusal obstacle_{Denial::Unavailable, "the node does not answer"};  // Why the last try failed.
    std::optional<Refusal> failure_;
};

/// One round for a command that waits for nothing else: dials, writes, waits and reads.
void serve(std::span<Attachment* const> attachments);

}  // namespace berth::cli
