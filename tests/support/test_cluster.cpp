#include "support/test_cluster.h"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include "config/account_file.h"
#include "config/berth_conf.h"
#include "config/topology.h"
#include "request/parse_line.h"
#include "support/results.h"

namespace berth {
namespace {

using berth::must;

template <class T>
T must(Verdict<T> verdict) {
    if (!verdict) must(Result<>{std::unexpected{to_error(verdict.error())}});
    if constexpr (!std::is_void_v<T>) return std::move(*verdict);
}

std::string_view cut_from(std::string_view opening, std::string_view& text) {
    const std::string_view rest = text.substr(std::min(text.size(), text.find(opening)));
    text.remove_suffix(rest.size());
    return rest;
}

Site site_from(std::string_view slurm_conf) {
    const std::string_view own = cut_from("# berth.conf", slurm_conf);
    const std::string_view topology = cut_from("SwitchName", slurm_conf);
    const bool has_partition = slurm_conf.contains("PartitionName");
    Site site = must(parse_site(fmt::format("{}\n{}", slurm_conf,
                                            has_partition ? "" : "PartitionName=main Nodes=ALL Default=YES")))
                    .site;
    if (!slurm_conf.contains("SlurmdTimeout")) site.node_timeout = 0s;
    config::Report report;
    must(config::read_topology(must(config::parse_lines(topology, "topology.conf")), site, report));
    return must(config::read_berth_conf(must(config::parse_lines(own, "berth.conf")), "", {std::move(site)})).site;
}

}  // namespace

TestCluster::TestCluster(std::string_view slurm_conf, std::optional<std::uint32_t> reservation_depth, Fleet fleet)
    : site_{site_from(slurm_conf)},
      store_{must(Store::open(StoreAddress::in(folder_.path())))},
      archive_{must(Archive::open(StoreAddress::in(folder_.path())))},
      fleet_{fleet} {
    for (const Node& node : site_.nodes) agents_[fleet == Fleet::Joined ? node.name : ""];
    site_.reservation_depth = reservation_depth.value_or(site_.reservation_depth);
    restart();
}

std::uint64_t TestCluster::send(const proto::Request& request, const Identity& caller) {
    proto::FromAgent message;
    proto::Relayed& relayed = *message.mutable_relayed();
    relayed.set_channel(++last_channel_);
    encode(caller, *relayed.mutable_caller());
    relayed.set_request(request.SerializeAsString());
    tell(std::move(message));
    return last_channel_;
}

Verdict<proto::Reply> TestCluster::ask(const proto::Request& request, const Identity& caller) {
    proto::Reply reply = replies(send(request, caller)).at(0);
    if (reply.has_refusal()) return std::unexpected{decoded<Refusal>(reply.refusal())};
    return reply;
}

proto::Request TestCluster::submission(std::string_view options) const {
    proto::Request request;
    encode(must(parse_job_options(options, now_)), *request.mutable_submit()->mutable_submission());
    return request;
}

Verdict<JobId> TestCluster::try_submit(std::string_view options, const Identity& caller) {
    return JobId{BERTH_TRY(ask(submission(options), caller)).accepted().job()};
}

JobId TestCluster::submit(std::string_view options, const Identity& caller) {
    return must(try_submit(options, caller));
}

Verdict<> TestCluster::act(std::string_view ref, const std::function<void(proto::ActOnJobs&)>& choose,
                           const Identity& caller) {
    proto::Request request;
    encode(must(parse_job_ref(ref)), *request.mutable_act_on_jobs()->mutable_filter()->add_jobs());
    choose(*request.mutable_act_on_jobs());
    const proto::Outcomes outcomes = BERTH_TRY(ask(request, caller)).outcomes();
    if (outcomes.failures().empty()) return {};
    return std::unexpected{decoded<Refusal>(outcomes.failures(0).refusal())};
}

Verdict<> TestCluster::cancel(JobId job, const Identity& caller) {
    return act(fmt::to_string(job), &proto::ActOnJobs::mutable_cancel, caller);
}

void TestCluster::set_node(std::string_view name, proto::UpdateNodes::State state) {
    proto::Request request;
    request.mutable_update_nodes()->set_nodes(std::string{name});
    request.mutable_update_nodes()->set_state(state);
    request.mutable_update_nodes()->set_reason("test");
    must(ask(request, root));
}

Verdict<> TestCluster::update(JobId job, const std::function<void(proto::JobRequest&)>& change,
                              const Identity& caller) {
    return act(
        fmt::to_string(job), [&](proto::ActOnJobs& action) { change(*action.mutable_update()->mutable_changes()); },
        caller);
}

Verdict<> TestCluster::change_accounts(const std::function<void(Directory&)>& change, const Identity& caller) {
    Directory after = state().directory;
    change(after);
    proto::Request request;
    encode(difference(state().directory, after), *request.mutable_change_accounts()->mutable_change());
    BERTH_TRY(ask(request, caller));
    return {};
}

Verdict<> TestCluster::try_load(std::string_view dump, const Identity& caller) {
    const std::string text = fmt::format("Cluster - 'berth'\nParent - 'root'\n{}\n", dump);
    const std::vector<std::string> tres = site_.tracked_tres();
    return change_accounts([&](Directory& directory) { must(config::load_dump({text, "dump", "", tres}, directory)); },
                           caller);
}

void TestCluster::load(std::string_view dump) { must(try_load(dump)); }

ShareRow TestCluster::share(std::string_view account, std::string_view user) {
    proto::Request request;
    request.mutable_list_shares()->set_all_users(true);
    for (ShareRow& row : decoded<ShareReport>(must(ask(request, root)).shares()).rows) {
        if (row.account == account && row.user == user) return std::move(row);
    }
    throw std::runtime_error{fmt::format("there is no share of {} in {}", user, account)};
}

Verdict<> TestCluster::reserve(const Reservation& reservation, std::uint32_t node_count) {
    proto::Request request;
    proto::UpdateReservation& update = *request.mutable_update_reservation();
    const bool exists = state().layout->inventory.fences().find(reservation.name) != nullptr;
    update.set_verb(exists ? proto::CHANGE : proto::CREATE);
    encode(reservation, *update.mutable_reservation());
    update.set_node_count(node_count);
    BERTH_TRY(ask(request, root));
    return {};
}

Job TestCluster::job(JobId id) {
    for (Job& each : state().jobs.find(id) != nullptr ? queue() : history()) {
        if (each.id == id) return std::move(each);
    }
    throw std::runtime_error{fmt::format("there is no job {}", id)};
}

std::vector<Job> TestCluster::queue(const Identity& caller) {
    proto::Request request;
    request.mutable_list_jobs()->set_with_forecasts(true);
    request.mutable_list_jobs()->set_with_shares(true);
    request.mutable_list_jobs()->set_with_steps(true);
    request.mutable_list_jobs()->set_with_priorities(true);
    return list(request, caller);
}

std::vector<Job> TestCluster::history(bool with_earlier_attempts) {
    proto::Request request;
    request.mutable_list_history()->set_with_earlier_attempts(with_earlier_attempts);
    request.mutable_list_history()->set_with_steps(true);
    return list(request);
}

std::vector<Job> TestCluster::list(const proto::Request& request, const Identity& caller) {
    std::vector<Job> jobs;
    const std::uint64_t channel = send(request, caller);
    for (auto chunks = replies(channel); !chunks.empty(); chunks = replies(channel)) {
        for (const proto::Reply& chunk : chunks) {
            decode_jobs(chunk.jobs(), jobs);
            proto::FromAgent delivered;
            delivered.set_chunk_delivered(channel);
            if (chunk.more()) tell(std::move(delivered));
        }
    }
    return jobs;
}

std::string TestCluster::why(JobId id, const Identity& caller) {
    proto::Request request;
    encode(JobRef{id}, *request.mutable_explain()->mutable_job());
    std::string text;
    const proto::Reply reply = must(ask(request, caller));
    for (const proto::Explanation::Line& line : reply.explanation().lines()) {
        text += line.text();
        if (line.has_time()) text += fmt::format(" in {} s", (Time{Duration{line.time()}} - now_).count());
        text += '\n';
    }
    return text;
}

void TestCluster::end(JobId job, std::uint32_t exit_code, const std::string& host) {
    const JobState outcome = exit_code == 0 ? JobState::Completed : JobState::Failed;
    end_as(job, {.time = now_, .outcome = outcome, .exit = {exit_code}}, host);
}

void TestCluster::end_as(JobId job, const Ending& ending, const std::string& host, const std::string& fault) {
    proto::FromAgent message;
    *message.mutable_ended()->mutable_attempt() = agent(host).attempts.at(job).attempt();
    encode(ending, *message.mutable_ended()->mutable_ending());
    message.mutable_ended()->set_fault(fault);
    tell(std::move(message), host);
}

void TestCluster::end_overdue() {
    for (const auto& [job, control] : std::map{agent().attempts}) {
        if (control.has_stop() || (control.has_deadline() && Time{Duration{control.deadline()}} <= now_)) end(job);
    }
}

void TestCluster::pass(Duration time) {
    const bool has_reports = site_.node_timeout > 0s;
    for (const Time end = now_ + time; now_ < end;) {
        now_ = has_reports ? now_ + 1s : end;
        proto::FromAgent report;
        report.mutable_report();
        for (const auto& [host, each] : agents_) {
            if (has_reports && each.connection && !each.is_silent)
                events_.emplace_back(AgentSpoke{*each.connection, report});
        }
        settle();
    }
}

void TestCluster::together(const std::function<void()>& events) {
    is_holding_back_ = true;
    events();
    is_holding_back_ = false;
    settle();
}

void TestCluster::restart() {
    cluster_.emplace(now_, Installation{.fleet = fleet_}, site_, must(archive_.snapshot(now_)));
    for (auto& [host, each] : agents_) each.connection.reset();
    for (auto& [host, each] : agents_) {
        if (!each.is_silent) connect_agent(host);
    }
}

void TestCluster::reconfigure(std::string_view slurm_conf) {
    site_ = site_from(slurm_conf);
    proto::Request request;
    request.mutable_reconfigure();
    must(ask(request, root));
}

void TestCluster::lose_agent(const std::string& host) {
    events_.emplace_back(AgentLost{*std::exchange(agent(host).connection, std::nullopt)});
    settle();
}

void TestCluster::connect_agent(const std::string& host) {
    TestAgent& caller = agent(host);
    caller.connection = AgentId{++last_connection_};
    caller.is_silent = false;
    const std::string name = fleet_ == Fleet::Joined && host.empty() ? "login" : host;
    events_.emplace_back(AgentArrived{*caller.connection, {name, caller.speaks_for_root}});
    proto::FromAgent message;
    message.mutable_hello()->set_spool(caller.spool);
    for (const auto& [job, control] : caller.attempts) *message.mutable_hello()->add_attempts() = control.attempt();
    tell(message, host);
    message.mutable_checkup();
    if (fleet_ == Fleet::Joined) tell(message, host);
}

void TestCluster::tell(proto::FromAgent message, const std::string& host) {
    events_.emplace_back(AgentSpoke{agent(host).connection.value(), std::move(message)});
    settle();
}

void TestCluster::settle() {
    if (is_holding_back_) return;
    do {
        for (Event& event : std::exchange(events_, {})) cluster_->apply(now_, std::move(event));
        if (before_settling) before_settling();
        const Effects effects = cluster_->settle(now_);
        must(store_.commit(now_, effects.changes));
        for (const Outgoing& outgoing : effects.messages) receive(outgoing);
        for (auto& [host, each] : agents_) {
            if (std::ranges::count(effects.hang_ups, each.connection) > 0) each.connection.reset();
        }
        mails.insert(mails.end(), effects.mails.begin(), effects.mails.end());
        answer_from_store(effects);
        if (after_settling) after_settling();
    } while (!events_.empty() || cluster_->next_due() == now_);
}

void TestCluster::receive(const Outgoing& outgoing) {
    const auto found = std::ranges::find(agents_, outgoing.agent, [](auto& each) { return each.second.connection; });
    if (found == agents_.end() || found->second.is_silent) return;
    TestAgent& hearer = found->second;
    const proto::ToAgent& message = outgoing.message;
    const auto job_of = [](const proto::Attempt& attempt) { return Attempt::from(attempt).job; };
    if (message.has_answer())
        replies_[message.answer().channel()].emplace_back().ParseFromString(message.answer().reply());
    if (message.has_launch()) {
        const proto::Control& control = message.launch().control();
        hearer.attempts[hearer.launches.emplace_back(job_of(control.attempt()))] = control;
    }
    if (message.has_control()) hearer.attempts.at(job_of(message.control().attempt())) = message.control();
    if (message.has_forget()) hearer.attempts.erase(job_of(message.forget()));
    if (message.has_step()) hearer.steps.push_back(message.step());
    if (message.has_signal()) hearer.signals.push_back(message.signal());
    if (message.has_roster()) hearer.roster = decoded<Roster>(message.roster());
    if (message.has_offence_stored()) hearer.stored_offences.push_back(message.offence_stored());
}

void TestCluster::answer_from_store(const Effects& effects) {
    for (const Recall& recall : effects.recalls) {
        Recalled recalled{recall.channel};
        for (const JobRef& ref : recall.refs) recalled.pasts[to_string(ref)] = must(archive_.recall(ref, recall.keep));
        events_.emplace_back(std::move(recalled));
    }
    for (const auto& [channel, query] : effects.histories) {
        for (Bookmark bookmark; !bookmark.is_at_end();) {
            JobsEncoder encoder{*replies_[channel.number].emplace_back().mutable_jobs(), {.steps = true}};
            for (const Job& job : must(archive_.next_page(query, bookmark))) encoder.add(job);
        }
    }
    for (auto [channel, sum] : effects.sums) {
        std::optional<UsageReport> report;
        for (Bookmark bookmark; !report;) report = must(archive_.sum_page(sum, bookmark));
        encode(*report, *replies_[channel.number].emplace_back().mutable_usage());
    }
    for (const auto& [channel, submission] : effects.scripts) {
        proto::Payload payload;
        must(store_.read_payloads({{{submission, &payload}}}));
        replies_[channel.number].emplace_back().set_script(payload.script());
    }
    for (const auto& [channel, request] : effects.host_requests) replies_[channel.number].emplace_back().set_hosts("");
    for (const Channel channel : effects.reconfigurations) events_.emplace_back(Reconfigured{channel, site_});
}

}  // namespace berth
