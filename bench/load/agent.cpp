#include "load/agent.h"

#include "api/convert.h"

namespace berth::load {

void Agent::connect(Loop& loop, std::unique_ptr<Socket> socket) {
    Connection::Handlers handlers{
        .received =
            [this](std::string_view body) {
                proto::ToAgent message;
                if (!parse_message(body, message)) return false;
                hear(message);
                return true;
            },
        .closed = [] {},
    };
    connection_.emplace(loop, std::move(socket), max_frame, std::move(handlers));
    proto::FromAgent message;
    message.mutable_hello()->set_spool(1);
    for (const Attempt attempt : running_) attempt.to(*message.mutable_hello()->add_attempts());
    connection_->send(message);
}

void Agent::hear(const proto::ToAgent& message) {
    if (message.has_welcome() && !message.welcome().is_emulated()) {
        proto::FromAgent checkup;
        checkup.mutable_checkup();
        connection_->send(checkup);
    } else if (message.has_launch()) {
        const Attempt attempt = Attempt::from(message.launch().control().attempt());
        if (places_.try_emplace(attempt.job, running_.size()).second) running_.push_back(attempt);
    } else if (message.control().has_stop()) {
        end(Attempt::from(message.control().attempt()).job, static_cast<JobState>(message.control().stop()));
    }
    on_message(message);
}

void Agent::report() {
    proto::FromAgent message;
    encode(HostReport{"x86_64", "Linux 6.1.0-28-amd64 #1 SMP PREEMPT_DYNAMIC Debian 6.1.119-1"},
           *message.mutable_report());
    if (connection_) connection_->send(message);
}

void Agent::end_one(std::mt19937& random) { end(running_[random() % running_.size()].job, JobState::Completed); }

void Agent::end(JobId job, JobState outcome) {
    const auto place = places_.extract(job);
    if (!place) return;
    proto::FromAgent message;
    running_[place.mapped()].to(*message.mutable_ended()->mutable_attempt());
    encode(Ending{wall_clock(), outcome}, *message.mutable_ended()->mutable_ending());
    connection_->send(message);
    if (running_.back().job != job) places_[running_.back().job] = place.mapped();
    running_[place.mapped()] = running_.back();
    running_.pop_back();
}

}  // namespace berth::load
