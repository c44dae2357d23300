#include "controller/controller.h"

#include <fmt/format.h>

#include "api/unix_socket.h"
#include "base/text.h"
#include "controller/backups.h"
#include "controller/historian.h"
#include "controller/janitor.h"
#include "controller/mailer.h"
#include "controller/registrar.h"
#include "controller/status_file.h"
#include "net/connection.h"
#include "net/log.h"
#include "net/tcp.h"

namespace berth {
namespace {

/// Changes that come during a commit show that more will, and a commit costs more than many of them. So
/// the next waits for this long. A command that comes alone never does.
constexpr auto gathering = 3ms;
constexpr auto between_checks_of_lead = 250ms;
/// Sending so many takes about 15 ms.
constexpr std::size_t most_messages_in_waiting = 3000;
/// With so many waiting, the next commit begins before the last one's are sent, so that the disk is never idle.
constexpr std::size_t enough_for_a_commit = 500;
constexpr std::size_t most_freed_here = 200;
/// Half of the most that any event should take.
constexpr auto slow_event = 25ms;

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
    Controller(Loop& loop, const Charter& charter, Store store, Archive archive)
        : loop_{loop},
          charter_{charter},
          dir_{charter.dir},
          alarm_{loop},
          gatherer_{loop},
          lead_check_{loop},
          historian_{
              loop,
              std::move(archive),
              {[this](const Outgoing& outgoing) { send(outgoing); }, [this](Event event) { apply(std::move(event)); }}},
          mailer_{loop},
          status_file_{loop, dir_, [this]() -> const State& { return cluster_->state(); }},
          scribe_{loop,
                  std::move(store),
                  {[this] { return cluster_ ? cluster_->state().jobs.record_count() : 0; },
                   [this](const Result<>& room) { apply(StoreMeasured{room}); }}},
          loader_{loop, 1} {}

    Result<> run(RunnableSite runnable, const std::function<void()>& ready) {
        if (charter_.installation.fleet == Fleet::Joined) BERTH_TRY(open_to_hosts(runnable));
        BERTH_TRY(restore(std::move(runnable.site)));
        const Listener listener{loop_, BERTH_TRY(listen_unix(dir_.controller_socket(), 0600)), [this](Fd socket) {
                                    admit(std::make_unique<Socket>(loop_, std::move(socket)),
                                          registrar_ ? registrar_->own_host() : Badge{.clearance = Clearance::Admin});
                                }};
        janitor_.emplace(loop_, scribe_, charter_.store, [this]() -> const Site& { return cluster_->state().site(); });
        const BackupService backups{loop_, BERTH_TRY(listen_unix(dir_.backup_socket(), 0600)), charter_.store};
        if (charter_.check_lead) check_lead();
        ready();
        loop_.run(slow_event);
        // Before the workers are joined, since one may hang on a mount or a mail program.
        if (charter_.resign) charter_.resign();
        return fate_;
    }

private:
    Result<> restore(Site site) {
        cluster_.reset();
        Archive archive = BERTH_TRY(Archive::open(charter_.store));
        Snapshot snapshot = BERTH_TRY(archive.snapshot(wall_clock()));
        log::info(fmt::format("Berth " BERTH_VERSION " controls {}, with {}", site.name,
                              counted(std::ssize(snapshot.jobs), "unfinished job record")));
        cluster_.emplace(wall_clock(), charter_.installation, std::move(site), std::move(snapshot));
        warn_of_missing_accounts(cluster_->state());
        scribe_.start_afresh();
        settle_soon();
        return {};
    }

    void check_lead() {
        lead_check_.set(between_checks_of_lead, [this] {
            if (registrar_) solitude_ += between_checks_of_lead;
            const Result<> leads = charter_.check_lead(solitude_);
            leads ? check_lead() : give_up(leads.error());
        });
    }

    Result<> open_to_hosts(const RunnableSite& runnable) {
        Registrar::Books books = BERTH_TRY(Registrar::Books::open(charter_.store));
        Result<Fd> listener = listen_tcp(runnable.site.controller_port);
        if (!listener) return fail(listener.error().message, "SlurmctldPort chooses another");
        Registrar::Handlers handlers{
            .admit = [this](std::unique_ptr<Socket> socket, const Badge& host) { admit(std::move(socket), host); },
            .send = [this](const Outgoing& outgoing) { send(outgoing); },
            .expel = [this](AgentId agent) { lose(agent); },
        };
        registrar_.emplace(loop_, scribe_.thread(), std::move(books), std::move(*listener), runnable,
                           std::move(handlers));
        return {};
    }

    void admit(std::unique_ptr<Socket> socket, const Badge& host) {
        const AgentId agent{++last_agent_};
        const bool is_distant = registrar_ && host.host != registrar_->own_host().host;
        Connection::Handlers handlers{
            .received =
                [this, agent, is_distant](std::string_view body) {
                    if (is_distant) solitude_ = {};
                    return hear(agent, body);
                },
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
        if (!Scribe::is_needed_for(effects)) return release(std::move(effects));
        is_busy_ = true;
        proceed_soon();
        scribe_.put_through(now, std::move(effects), [this](Result<Effects> stored) { go_on(std::move(stored)); });
    }

    void go_on(Result<Effects> stored) {
        // A worker's task may overtake one that the loop posted earlier.
        release_last();
        const auto has_changes = [this] { return fate_ && !cluster_->state().effects.changes.empty(); };
        if (stored && has_changes() && cluster_->state().effects.messages.size() >= enough_for_a_commit) {
            unreleased_ = std::move(*stored);
            loop_.post([this] { release_last(); });
            return settle();
        }
        stored ? release(std::move(*stored)) : recover(stored.error());
        is_busy_ = is_settle_due_;
        if (is_busy_) gatherer_.set(has_changes() ? gathering : 0ms, [this] { settle(); });
    }

    void release_last() {
        if (unreleased_) release(*std::exchange(unreleased_, std::nullopt));
    }

    void release(Effects effects) {
        for (const Outgoing& outgoing : effects.messages) send(outgoing);
        for (const AgentId agent : effects.hang_ups) hang_up(agent);
        for (Recall& recall : effects.recalls) historian_.recall(std::move(recall));
        for (auto& [channel, query] : effects.histories) {
            if (agents_.contains(channel.agent)) historian_.list(channel, std::move(query));
        }
        for (auto& [channel, sum] : effects.sums) {
            if (agents_.contains(channel.agent)) historian_.sum(channel, std::move(sum));
        }
        for (Mail& mail : effects.mails) {
            mail.environment.push_back("BERTH_STATE_DIR=" + dir_.path());
            mailer_.send(cluster_->state().site().mail_program, std::move(mail));
        }
        for (const Channel channel : effects.reconfigurations) {
            loader_.run([this] { return read_site(charter_.source); },
                        [this, channel](Result<RunnableSite> read) { reconfigure(channel, std::move(read)); });
        }
        for (const auto& [channel, request] : effects.host_requests) manage_hosts(channel, request);
        status_file_.notice();
        if (effects.changes.jobs.size() + effects.messages.size() > most_freed_here) discard(std::move(effects));
    }

    /// Frees it on another thread.
    void discard(auto rubbish) {
        loader_.run(
            [rubbish = std::optional{std::move(rubbish)}]() mutable { return std::exchange(rubbish, {}).has_value(); },
            [](bool /*had_any*/) {});
    }

    void reconfigure(Channel channel, Result<RunnableSite> read) {
        if (!read) return apply(Reconfigured{channel, std::unexpected{read.error()}});
        if (read->headquarters.store_url != charter_.store.url) {
            return apply(
                Reconfigured{channel, fail("Store has changed", "to move the store, see `berth migrate --help`")});
        }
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
        // A transaction whose answer was lost may yet commit, and only a new epoch shuts it out.
        if (charter_.store.is_shared()) return give_up(error);
        log::error(error.message + "; going back to what is stored");
        hang_up_all();
        if (const Result<> restored = restore(cluster_->state().layout->configured); !restored)
            give_up(restored.error());
    }

    void give_up(const Error& error) {
        hang_up_all();
        fate_ = std::unexpected{error};
        loop_.stop();
    }

    void hang_up_all() {
        while (!agents_.empty()) hang_up(agents_.begin()->first);
    }

    Loop& loop_;
    const Charter& charter_;
    const StateDir& dir_;
    std::optional<Cluster> cluster_;
    std::map<AgentId, Connection> agents_;
    std::uint64_t last_agent_ = 0;
    bool is_settle_due_ = false;
    bool is_busy_ = false;  // Storing or gathering.
    bool is_proceeding_ = false;
    std::optional<Effects> unreleased_;     // Stored, while the next batch is with the store.
    std::chrono::milliseconds solitude_{};  // Counted in checks of the lead, so that a pause is not part of it.
    Result<> fate_;
    Timer alarm_;
    Timer gatherer_;
    Timer lead_check_;
    Historian historian_;
    std::optional<Registrar> registrar_;  // Only a cluster of real hosts has one.
    std::optional<Janitor> janitor_;
    Mailer mailer_;
    StatusFile status_file_;
    Scribe scribe_;
    Workers loader_;
};

}  // namespace

Result<> serve(const Charter& charter, RunnableSite site, const std::function<void()>& ready) {
    Store store = BERTH_TRY(Store::open(charter.store));
    Archive archive = BERTH_TRY(Archive::open(charter.store));
    if (charter.installation.fleet != Fleet::Joined &&
        BERTH_TRY(BERTH_TRY(Registry::open(charter.store)).authority())) {
        return fail(fmt::format("the store is that of a cluster of real hosts, and {} is not its controller's",
                                charter.installation.host),
                    "if the controller has moved here or this host has a new name, run `berth init`");
    }
    Loop loop;
    return Controller{loop, charter, std::move(store), std::move(archive)}.run(std::move(site), ready);
}

}  // namespace berth
