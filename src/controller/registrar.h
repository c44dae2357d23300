/// The controller's dealings with real hosts: who may join, who is admitted, and what they are told of each other.
#pragma once

#include <map>
#include <optional>

#include "config/load.h"
#include "core/effects.h"
#include "net/gate.h"
#include "store/registry.h"
#include "trust/authority.h"

namespace berth {

class Registrar {
public:
    struct Handlers {
        std::function<void(std::unique_ptr<Socket>, const Badge&)> admit;
        std::function<void(const Outgoing&)> send;
        std::function<void(AgentId)> expel;
    };

    /// What it starts from.
    struct Books {
        Authority authority;
        TlsContext tls;
        Registry registry;
        Registry::Members members;
        Badge own_host;

        static Result<Books> open(const StoreAddress& store);
    };

    /// `writer` is the thread that writes the store.
    Registrar(Loop& loop, Workers& writer, Books books, Fd listener, const RunnableSite& site, Handlers handlers);

    /// That of the agent on the controller's own socket.
    const Badge& own_host() const { return books_.own_host; }

    void configure(const RunnableSite& runnable);

    void arrived(AgentId agent, MemberId member);
    void lost(AgentId agent) { agents_.erase(agent); }
    /// Returns false if the message is rubbish.
    bool renew(AgentId agent, std::string_view message);

    /// The caller is an admin.
    void manage(Channel channel, std::string_view request);

private:
    using Changed = Result<Registry::Members>;

    void receive(Visitor visitor);
    void serve(Visitor visitor);
    void join(Visitor visitor);
    void note_port(const std::string& host, std::uint16_t port);
    Result<> invite(Channel channel, const proto::ManageHosts::Invite& request);
    Result<> revoke(Channel channel, std::string_view list);
    Result<std::vector<std::string>> other_hosts(std::string_view list) const;

    /// Takes what the store has just changed into memory, and acts on it.
    void note(const Registry::Members& changed);
    void publish();
    void pulse();
    void send_notice(AgentId agent, const std::string& notice) const;

    /// Those that `names` has, or all.
    proto::Hosts describe(std::span<const std::string> names = {}) const;
    void reply(Channel channel, const Result<proto::Hosts>& hosts) const;

    Workers& writer_;
    Books books_;  // Only the writer touches its registry.
    Handlers handlers_;
    std::map<MemberId, Member> members_;
    std::map<AgentId, MemberId> agents_;
    std::map<std::string, std::vector<std::string>> nodes_by_host_;
    std::map<std::string, std::uint16_t> ports_by_host_;  // Those that agents have chosen.
    const std::uint16_t port_;
    proto::Directory directory_;
    std::string published_;  // The directory, as a notice.
    std::uint32_t beat_ = 0;
    Timer next_pulse_;
    Timer next_publication_;
    Gate gate_;
};

}  // namespace berth
