#include "cli/live/attachment.h"

#include <algorithm>

#include "api/attempt.h"
#include "api/client.h"
#include "api/unix_socket.h"

namespace berth::cli {

proto::Attach attach_to(const Job& job, const std::string& node) {
    proto::Attach attach;
    Attempt{job.id, job.restarts}.to(*attach.mutable_attempt());
    attach.set_node(node);
    return attach;
}

Attachment::Attachment(const StateDir& dir, const proto::Attach& attach, Duration patience)
    : socket_path_{dir.client_socket()}, node_{attach.node()}, resumes_{attach.has_tasks()}, patience_{patience} {
    proto::Request request;
    *request.mutable_attach() = attach;
    append_frame(opening_, request);
}

Instant Attachment::due() const {
    if (failure_) return never;
    return std::min(link_.is_connected() ? never : retry_.due(), last_move_ + patience_);
}

void Attachment::dial() {
    if (Clock::now() < due()) return;
    if (Clock::now() >= last_move_ + patience_) {
        failure_ = obstacle_;
        return;
    }
    auto socket = connect_unix(socket_path_);
    if (socket) return link_.connect(std::move(*socket), opening_);
    obstacle_ = lost_agent(Denial::Unavailable, socket.error()).error();
    retry_.put_off();
}

void Attachment::read(const pollfd& polled) {
    if ((polled.revents & ~POLLOUT) == 0) return;
    link_.read();
    if (link_.is_connected()) {
        last_move_ = Clock::now();
        return;
    }
    retry_.put_off();
    if (const auto& refusal = link_.refusal()) {
        obstacle_ = *refusal;
        if (refusal->denial != Denial::NotYet && refusal->denial != Denial::Unavailable) failure_ = refusal;
    } else if (!resumes_) {
        failure_ = Refusal{Denial::Interrupted, "the connection to the node was lost; try again"};
    }
}

void serve(std::span<Attachment* const> attachments) {
    std::vector<pollfd> watched;
    Instant deadline = never;
    for (Attachment* const each : attachments) {
        each->dial();
        each->link().write();
        deadline = std::min(deadline, each->failure() ? Instant{} : each->due());
        watched.push_back(each->link().interest());
    }
    wait_for(watched, deadline);
    for (std::size_t place = 0; place < watched.size(); ++place) attachments[place]->read(watched[place]);
}

}  // namespace berth::cli
