#include "controller/controller.h"

#include <unistd.h>

#include <fmt/format.h>

#include "api/unix_socket.h"
#include "base/text.h"
#include "controller/historian.h"
#include "controller/janitor.h"
#include "controller/mailer.h"
#include "controller/registrar.h"
#include "controller/status_file.h"
#include "net/connection.h"
#include "net/log.h"
#include "net/tcp.h"
#include "store/store.h"

namespace berth {
namespace {

/// Changes that come during a commit show that more will, and a commit costs more than many of them. So
/// the next waits for this long. A command that comes alone never does.
constexpr auto gathering = 3ms;
constexpr auto lull = 50ms;
/// Sending so many takes about 15 ms.
constexpr std::size_t most_messages_in_waiting = 3000;
constexpr std::size_t most_jobs_freed_here = 100;
/// Half of the most that any event should take.
constexpr auto slow_event = 25ms;

void log_failure(const Result<>& result) {
    if (!result) log::error(result.error().message);
}

bool needs_store(const Effects& effects) {
    return !effects.changes.empty() || !effects.scripts.empty() ||
           std::ranges::any_of(effects.messages, [](const Outgoing& each) { return each.payload_of.has_value(); });
}

/// Commits the changes, and adds to the messages what only the store has.
Result<Effects> put_through(Store& store, Time now, Effects effects) {
    BERTH_TRY(store.commit(now, effects.changes));
    std::optional<std::pair<AgentId, JobId>> last_sent;
    for (Outgoing& outgoing : effects.messages) {
        if (!outgoing.payload_of || last_sent == std::pair{outgoing.agent, *outgoing.payload_of}) continue;
        last_sent = {outgoing.agent, *outgoing.payload_of};
        BERTH_TRY(store.read_payload(*outgoing.payload_of, *outgoing.message.mutable_launch()->mutable_payload()));
    }
    for (const auto& [channel, submission] : effects.scripts) {
        proto::Payload payload;
        BERTH_TRY(store.read_payload(submission, payload));
        proto::Reply reply;
        reply.set_script(payload.script());
        if (!payload.has_script())
            reply = refusal_reply({Denial::InvalidJobId, "a script is deleted some minutes after its job ends"});
        effects.messages.push_back(answer(channel, reply));
    }
    return effects;
}

/// These cannot stop the start, since only a cluster that runs can be given them.
void warn_of_missing_accounts(const State& state) {
    const Site& site = state.site();
    for (const Partition& partition : site.partitions) {
        if (!partition.qos.empty() && !state.directory.qos.contains(partition.qos))
            log::warn(fmt::format("partition {} has none of its QOS's limits until `sacctmgr add qos {}`",
                                  partition.name, partition.qos));
    }
    if (!site.default_account.empty() && !state.directory.accounts.contains(site.default_account))
        log::warn(fmt::format("no one joins DefaultAccount until `sacctmgr add account {}`", site.default_account));
}

/// One batch of effects is with the store at a time. The events that come meanwhile share the next commit.
class Controller {
public:
    Controller(Loop& loop, StateDir dir, SiteSource source, Installation installation, Store store, Archive archive)
        : loop_{loop},
          dir_{std::move(dir)},
          source_{std::move(source)},
          installation_{std::move(installation)},
          store_{std::move(store)},
          alarm_{loop},
          gatherer_{loop},
          lull_{loop},
          historian_{
              loop,
              std::move(archive),
              {[this](const Outgoing& outgoing) { send(outgoing); }, [this](Event event) { apply(std::move(event)); }}},
          mailer_{loop},
          status_file_{loop, dir_, [this]() -> const State& { return cluster_->state(); }},
          writer_{loop, 1},
          loader_{loop, 1} {}

    Result<> run(RunnableSite runnable, const std::function<void()>& ready) {
        if (installation_.fleet == Fleet::Joined) BERTH_TRY(open_to_hosts(runnable));
        BERTH_TRY(restore(std::move(runnable.site)));
        const Listener listener{loop_, BERTH_TRY(listen_unix(dir_.controller_socket(), 0600)), [this](Fd socket) {
                                    admit(std::make_unique<Socket>(loop_, std::move(socket)),
                                          registrar_ ? registrar_->own_host() : Badge{.clearance = Clearance::Admin});
                                }};
        janitor_.emplace(loop_, writer_, store_, dir_.store(),
                         [this]() -> const Site& { return cluster_->state().site(); });
        ready();
        loop_.run(slow_event);
        return fate_;
    }

private:
    Result<> restore(Site site) {
        cluster_.reset();
        Archive archive = BERTH_TRY(Archive::open(dir_.store()));
        Snapshot snapshot = BERTH_TRY(archive.snapshot(wall_clock()));
        log::info(fmt::format("Berth " BERTH_VERSION " controls {}, with {}", site.name,
                              counted(std::ssize(snapshot.jobs), "unfinished job record")));
        cluster_.emplace(wall_clock(), installation_, std::move(site), std::move(snapshot));
        warn_of_missing_accounts(cluster_->state());
        settle_soon();
        return {};
    }

    Result<> open_to_hosts(const RunnableSite& runnable) {
        Registrar::Books books = BERTH_TRY(Registrar::Books::open(dir_));
        Result<Fd> listener = listen_tcp(runnable.site.controller_port);
        if (!listener) return fail(listener.error().message, "SlurmctldPort chooses another");
        Registrar::Handlers handlers{
            .admit = [this](std::unique_ptr<Socket> socket, const Badge& host) { admit(std::move(socket), host); },
            .send = [this](const Outgoing& outgoing) { send(outgoing); },
            .expel = [this](AgentId agent) { lose(agent); },
        };
        registrar_.emplace(loop_, writer_, std::move(books), std::move(*listener), runnable, std::move(handlers));
        return {};
    }

    void admit(std::unique_ptr<Socket> socket, const Badge& host) {
        const AgentId agent{++last_agent_};
        Connection::Handlers handlers{
            .received = [this, agent](std::string_view body) { return hear(agent, body); },
            .closed =
                [this, agent, name = host.host] {
                    log::warn(name.empty() ? "lost the agent" : "lost the agent of " + name);
                    lose(agent);
                },
        };
        agents_.try_emplace(agent, loop_, std::move(socket), max_frame, std::move(handlers));
        if (registrar_) registrar_->arrived(agent, host.member);
        apply(AgentArrived{agent, {host.host, host.clearance == Clearance::Admin}});
    }

    void hang_up(AgentId agent) {
        agents_.erase(agent);
        historian_.abandon_all(agent);
        if (registrar_) registrar_->lost(agent);
    }

    void lose(AgentId agent) {
        hang_up(agent);
        apply(AgentLost{agent});
    }

    bool hear(AgentId agent, std::string_view body) {
        AgentSpoke event{agent};
        if (!parse_message(body, event.message)) return false;
        if (event.message.has_trust()) return registrar_ && registrar_->renew(agent, event.message.trust());
        if (event.message.has_chunk_delivered()) historian_.chunk_delivered({agent, event.message.chunk_delivered()});
        if (event.message.has_caller_gone()) historian_.abandon({agent, event.message.caller_gone()});
        apply(std::move(event));
        return true;
    }

    void apply(Event event) {
        cluster_->apply(wall_clock(), std::move(event));
        settle_soon();
        proceed_soon();
    }

    /// Work that was put off goes on while the store is busy.
    void proceed_soon() {
        const bool has_room = cluster_->state().effects.messages.size() < most_messages_in_waiting;
        if (!is_busy_ || !has_room || !cluster_->is_behind() || std::exchange(is_proceeding_, true)) return;
        loop_.post([this] {
            is_proceeding_ = false;
            apply(Proceed{});
        });
    }

    /// After the events that have already arrived.
    void settle_soon() {
        if (std::exchange(is_settle_due_, true) || is_busy_) return;
        loop_.post([this] { settle(); });
    }

    void settle() {
        is_settle_due_ = is_busy_ = false;
        const Time now = wall_clock();
        Effects effects = cluster_->settle(now);
        if (const auto due = cluster_->next_due()) {
            alarm_.set(std::min(*due, now + 1min) - std::chrono::system_clock::now(), [this] { settle_soon(); });
        }
        if (!effects.rubbish.empty()) discard(std::move(effects.rubbish));
        if (!needs_store(effects)) return release(std::move(effects));
        is_busy_ = true;
        proceed_soon();
        writer_.run([this, now,
                     effects = std::move(effects)]() mutable { return put_through(store_, now, std::move(effects)); },
                    [this](Result<Effects> stored) {
                        stored ? release(std::move(*stored)) : recover(stored.error());
                        if (!fate_) return loop_.stop();
                        is_busy_ = is_settle_due_;
                        const bool has_changes = !cluster_->state().effects.changes.empty();
                        if (is_busy_) gatherer_.set(has_changes ? gathering : 0ms, [this] { settle(); });
                        lull_.set(lull, [this] { writer_.run([this] { return store_.rest(); }, log_failure); });
                    });
    }

    void release(Effects effects) {
        for (const Outgoing& outgoing : effects.messages) send(outgoing);
        for (const AgentId agent : effects.hang_ups) hang_up(agent);
        for (Recall& recall : effects.recalls) historian_.recall(std::move(recall));
        for (auto& [channel, query] : effects.histories) {
            if (agents_.contains(channel.agent)) historian_.list(channel, std::move(query));
        }
        for (auto& [channel, sum] : effects.sums) historian_.sum(channel, std::move(sum));
        for (Mail& mail : effects.mails) {
            mail.environment.push_back("BERTH_STATE_DIR=" + dir_.path());
            mailer_.send(cluster_->state().site().mail_program, std::move(mail));
        }
        for (const Channel channel : effects.reconfigurations) {
            loader_.run([this] { return read_site(source_); },
                        [this, channel](Result<RunnableSite> read) { reconfigure(channel, std::move(read)); });
        }
        for (const auto& [channel, request] : effects.host_requests) manage_hosts(channel, request);
        status_file_.notice();
        if (effects.changes.jobs.size() > most_jobs_freed_here) discard(std::move(effects.changes));
    }

    /// Frees it on another thread.
    void discard(auto rubbish) {
        loader_.run(
            [rubbish = std::optional{std::move(rubbish)}]() mutable { return std::exchange(rubbish, {}).has_value(); },
            [](bool /*had_any*/) {});
    }

    void reconfigure(Channel channel, Result<RunnableSite> read) {
        if (!read) return apply(Reconfigured{channel, std::unexpected{read.error()}});
        if (registrar_) registrar_->configure(*read);
        apply(Reconfigured{channel, std::move(read->site)});
        warn_of_missing_accounts(cluster_->state());
    }

    void manage_hosts(Channel channel, std::string_view request) {
        if (registrar_) return registrar_->manage(channel, request);
        send(answer(channel,
                    refusal_reply({Denial::Failed,
                                   "this cluster is all on one host; `berth init` makes one that others can join"})));
    }

    void send(const Outgoing& outgoing) {
        if (const auto agent = agents_.find(outgoing.agent); agent != agents_.end())
            agent->second.send(outgoing.message);
    }

    /// Memory is ahead of the disk, so it is dropped. Agents connect again and repeat what was lost.
    void recover(const Error& error) {
        log::error(error.message + "; going back to what is stored");
        while (!agents_.empty()) hang_up(agents_.begin()->first);
        fate_ = restore(cluster_->state().layout->configured);
    }

    Loop& loop_;
    const StateDir dir_;
    const SiteSource source_;
    const Installation installation_;
    Store store_;  // Only the writer touches it.
    std::optional<Cluster> cluster_;
    std::map<AgentId, Connection> agents_;
    std::uint64_t last_agent_ = 0;
    bool is_settle_due_ = false;
    bool is_busy_ = false;  // Storing or gathering.
    bool is_proceeding_ = false;
    Result<> fate_;
    Timer alarm_;
    Timer gatherer_;
    Timer lull_;
    Historian historian_;
    std::optional<Registrar> registrar_;  // Only a cluster of real hosts has one.
    std::optional<Janitor> janitor_;
    Mailer mailer_;
    StatusFile status_file_;
    Workers writer_;
    Workers loader_;
};

/// A cluster of real hosts has the configuration that `berth init` was given.
Result<SiteSource> source_of_members(const TrustFiles& files, const SiteSource& given) {
    if (!files.is_first_host()) return fail("this host has joined a cluster whose controller is on another");
    if (!given.configuration.empty()) return fail("this cluster has real hosts", "`berth init` names its slurm.conf");
    return SiteSource{BERTH_TRY(read_file(files.configuration(), 1 << 16)), true};
}

}  // namespace

Result<> run_controller(const StateDir& dir, SiteSource source, const std::function<void()>& ready) {
    Fleet fleet = source.configuration.empty() ? Fleet::ThisMachine : Fleet::Emulated;
    if (const TrustFiles files{dir}; files.is_member()) {
        source = BERTH_TRY(source_of_members(files, source));
        fleet = Fleet::Joined;
    } else if (::access(files.authority().c_str(), F_OK) == 0) {
        return fail(
            fmt::format("the store is that of a cluster of real hosts, and {} is not its first", real_hostname()),
            "if the controller has moved here or this host has a new name, run `berth init`");
    }
    RunnableSite runnable = BERTH_TRY(read_site(source));
    Store store = BERTH_TRY(Store::open(dir.store()));
    Archive archive = BERTH_TRY(Archive::open(dir.store()));
    const Installation installation{Uid{::geteuid()}, real_hostname(), source.configuration, fleet};
    Loop loop;
    return Controller{loop, dir, source, installation, std::move(store), std::move(archive)}.run(std::move(runnable),
                                                                                                 ready);
}

}  // namespace berth
