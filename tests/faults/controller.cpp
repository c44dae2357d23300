#include "faults/controller.h"

#include <algorithm>

#include "faults/books.h"

namespace berth::faults {
namespace {

constexpr Moment lease = 3s;
constexpr Moment between_looks = 500ms;
constexpr Moment between_roll_calls = 5s;

}  // namespace

Controller::Controller(std::string name, World& world, Network& network, Witness& witness, Vault& vault,
                       const Site& site)
    : name_{std::move(name)}, world_{world}, network_{network}, witness_{witness}, vault_{vault}, site_{site} {
    watch_lead();
}

void Controller::crash() {
    if (!leads()) return;
    world_.note(name_, "controller crashes");
    for (const auto& [agent, socket] : agents_) {
        if (world_.one_in(2)) network_.sever(socket);
    }
    stop();
    down_until_ = world_.now() + world_.up_to(world_.one_in(8) ? 30s : 3s);
}

void Controller::pause(Moment length) {
    if (!leads() || !world_.is_awake(process_)) return;
    world_.note(name_, "controller pauses");
    process_->paused_until = world_.now() + length;
    if (world_.one_in(2)) return network_.notice_pause(process_);
    for (const auto& [agent, socket] : agents_) network_.sever(socket);
}

void Controller::set_clock(Duration error) {
    if (std::exchange(clock_error_, error) == error) return;
    world_.trace(name_, "* its clock is {} s out", error.count());
    // A jump may bring one roll call forward.
    for (auto& [host, moment] : last_heard_) moment -= between_roll_calls;
}

Time Controller::read_clock() {
    const Time time = world_.clock(clock_error_);
    witness_.controller_read_clock(time);
    return time;
}

// While faults last, one that is deposed takes far longer to notice than a real one would.
void Controller::watch_lead() {
    world_.after(between_looks, [this] { watch_lead(); });
    if (!leads()) {
        if (world_.now() < std::max(down_until_, vault_.lease_end)) return;
        if (vault_.is_shared) epoch_ = vault_.epoch = Epoch{std::to_underlying(vault_.epoch) + 1};
        restore();
    }
    if (!world_.is_awake(process_) || !vault_.is_shared) return;
    if (epoch_ == vault_.epoch) {
        vault_.lease_end = world_.now() + lease;
    } else if (!world_.is_stormy() || world_.one_in(60)) {
        world_.trace(name_, "finds that another leads");
        stop();
    } else {
        // So that agents call again while there are two to choose from.
        network_.sever_any();
    }
}

void Controller::restore() {
    world_.trace(name_, "leads, in epoch {}", std::to_underlying(epoch_));
    const Time now = read_clock();
    Snapshot snapshot = must(vault_.archive.snapshot(now));
    witness_.restored(snapshot);
    cluster_ = std::make_shared<Cluster>(now, Installation{.fleet = Fleet::Joined, .epoch = epoch_}, site_,
                                         std::move(snapshot));
    process_ = std::make_shared<Life>();
    is_settle_due_ = is_busy_ = false;
    for (const Node& node : site_.nodes) last_heard_[node.name] = world_.now();
    network_.listen(process_, [this](const std::string& host, const Network::Socket& socket) { admit(host, socket); });
    settle_soon();
}

void Controller::stop() {
    while (!agents_.empty()) hang_up(agents_.begin()->first);
    process_->is_over = true;
    cluster_.reset();
}

void Controller::admit(const std::string& host, const Network::Socket& socket) {
    const AgentId agent{++last_agent_};
    world_.trace(name_, "admits {} on connection {}", host, last_agent_);
    if (epoch_ != vault_.epoch) world_.count("agent calls a deposed leader");
    agents_[agent] = socket;
    Network::open(socket, {process_, [this, agent, host](const std::string& bytes) { hear(agent, host, bytes); },
                           [this, agent, host] {
                               world_.trace(name_, "loses {} on connection {}", host, std::to_underlying(agent));
                               hang_up(agent);
                               apply(AgentLost{agent});
                           }});
    apply(AgentArrived{agent, {host, true}});
}

void Controller::hear(AgentId agent, const std::string& host, const std::string& bytes) {
    AgentSpoke event{agent};
    const proto::FromAgent& message = event.message;
    event.message.ParseFromString(bytes);
    if (message.has_hello()) {
        std::string listed;
        for (const proto::Attempt& each : message.hello().attempts()) listed += ' ' + label(Attempt::from(each));
        world_.trace(name_, "< {}: hello on connection {}, spool {}, with [{} ]", host, std::to_underlying(agent),
                     message.hello().spool(), listed);
    }
    if (message.has_ended())
        world_.trace(name_, "< {}: ended {}", host, label(Attempt::from(message.ended().attempt())));
    if (message.has_relayed()) world_.trace(name_, "< {}: request {}", host, message.relayed().channel());
    if (message.has_relayed() && epoch_ != vault_.epoch) witness_.deposed_leader_was_asked();
    apply(std::move(event));
    const auto& hosts = cluster_->state().hosts;
    if (hosts.contains(host) && hosts.at(host).agent == agent) last_heard_[host] = world_.now();
}

void Controller::hang_up(AgentId agent) {
    if (const auto entry = agents_.extract(agent)) network_.close(entry.mapped());
}

void Controller::apply(Event event) {
    cluster_->apply(read_clock(), std::move(event));
    check_books(cluster_->state());
    settle_soon();
}

void Controller::settle_soon() {
    if (std::exchange(is_settle_due_, true) || is_busy_) return;
    world_.after(world_.up_to(3ms), process_, [this] { settle(); });
}

void Controller::settle() {
    is_settle_due_ = is_busy_ = false;
    for (const auto& [host, moment] : last_heard_) {
        // The controller counts in whole seconds.
        if (world_.now() - moment >= site_.node_timeout - 1s) witness_.fell_silent(host);
    }
    const Time now = read_clock();
    Effects effects = cluster_->settle(now);
    check_books(cluster_->state());
    if (const auto due = cluster_->next_due()) {
        world_.after(std::clamp<Duration>(*due - now, 0s, 1min), process_, [this, alarm = ++last_alarm_] {
            if (alarm == last_alarm_) settle_soon();
        });
    }
    if (effects.changes.empty()) return release(effects);
    is_busy_ = true;
    send_too_soon(effects);
    put_through(std::make_shared<Batch>(cluster_, process_, epoch_, now, std::move(effects)));
}

void Controller::put_through(const std::shared_ptr<Batch>& batch) {
    ++vault_.commits_under_way;
    world_.after(world_.latency(), [this, batch] {
        --vault_.commits_under_way;
        const bool is_stored = commit(*batch);
        if (batch->process->is_over) return;
        if (is_stored) complete(batch->effects);
        if (is_stored && world_.strikes(50)) {
            world_.count("crash just after a commit");
            return crash();
        }
        const bool is_told = is_stored && !(vault_.is_shared && world_.strikes(100));
        if (is_stored && !is_told) world_.note(name_, "commit's answer is lost");
        world_.after(world_.latency(), process_,
                     [this, batch, is_told] { is_told ? finish(batch->effects) : recover(); });
    });
    if (world_.strikes(50)) {
        world_.count("crash just before a commit");
        crash();
    } else if (vault_.is_shared && world_.strikes(60)) {
        pause(world_.up_to(12s));
    }
}

bool Controller::commit(const Batch& batch) {
    // A server may finish a transaction for a client that has died.
    const bool is_abandoned = batch.process->is_over && (!vault_.is_shared || world_.one_in(2));
    if (is_abandoned || world_.strikes(120)) {
        world_.note(name_, "commit fails");
        return false;
    }
    if (batch.epoch != vault_.epoch && !world_.has(Plant::UnfencedCommit)) {
        world_.note(name_, "commit is fenced off");
        return false;
    }
    world_.trace(name_, "commits");
    world_.count("commit");
    witness_.committed(batch.effects.changes);
    must(vault_.store.commit(batch.time, batch.effects.changes));
    return true;
}

void Controller::complete(Effects& effects) {
    complete_launches(effects);
    std::optional<std::pair<AgentId, JobId>> last_sent;
    for (Outgoing& outgoing : effects.messages) {
        if (!outgoing.payload_of || last_sent == std::pair{outgoing.agent, *outgoing.payload_of}) continue;
        last_sent = {outgoing.agent, *outgoing.payload_of};
        must(vault_.store.read_payloads(
            {{{*outgoing.payload_of, outgoing.message.mutable_launch()->mutable_payload()}}}));
    }
}

/// For the planted faults alone.
void Controller::send_too_soon(Effects& effects) {
    const auto is_hasty = [this](const Outgoing& outgoing) {
        const proto::ToAgent& message = outgoing.message;
        return (message.has_answer() && world_.has(Plant::AnswerBeforeCommit)) ||
               (message.has_launch() && world_.has(Plant::LaunchBeforeCommit)) ||
               (message.has_forget() && world_.has(Plant::ForgetBeforeCommit));
    };
    if (world_.has(Plant::LaunchBeforeCommit)) complete_launches(effects);
    for (Outgoing& outgoing : effects.messages) {
        if (!is_hasty(outgoing)) continue;
        if (outgoing.payload_of) {
            const auto job = std::ranges::find(effects.changes.jobs, *outgoing.payload_of, &Job::submission);
            outgoing.message.mutable_launch()->mutable_payload()->set_script(job->request().name);
        }
        send(outgoing);
    }
    std::erase_if(effects.messages, is_hasty);
}

void Controller::finish(const Effects& effects) {
    release(effects);
    is_busy_ = false;
    if (std::exchange(is_settle_due_, false)) settle_soon();
}

void Controller::release(const Effects& effects) {
    for (const Outgoing& outgoing : effects.messages) send(outgoing);
    for (const AgentId agent : effects.hang_ups) hang_up(agent);
    for (const Recall& each : effects.recalls) recall(each);
}

void Controller::send(const Outgoing& outgoing) {
    if (const auto agent = agents_.find(outgoing.agent); agent != agents_.end())
        network_.send(agent->second, outgoing.message.SerializeAsString());
}

void Controller::recall(const Recall& recall) {
    reader_.post(world_, world_.latency(), process_, [this, recall] {
        Recalled recalled{recall.channel};
        for (const JobRef& ref : recall.refs)
            recalled.pasts[to_string(ref)] = must(vault_.archive.recall(ref, recall.keep));
        world_.trace(name_, "reads the history for request {}", recall.channel.number);
        const Moment delay = world_.strikes(3) ? world_.up_to(3s) : world_.latency();
        from_reader_.post(world_, delay, process_, [this, recalled] {
            world_.trace(name_, "takes up request {} again", recalled.channel.number);
            apply(recalled);
        });
    });
}

void Controller::recover() {
    world_.trace(name_, "drops its memory");
    stop();
    if (!vault_.is_shared) restore();
}

}  // namespace berth::faults
