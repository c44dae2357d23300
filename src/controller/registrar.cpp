#include "controller/registrar.h"

#include <algorithm>
#include <cctype>
#include <set>

#include <fmt/core.h>

#include "api/convert.h"
#include "api/pulse.h"
#include "base/text.h"
#include "controller/founding.h"
#include "net/log.h"
#include "syntax/hostlist.h"
#include "trust/digest.h"
#include "trust/token.h"

namespace berth {
namespace {

/// For one request.
constexpr std::size_t most_hosts = 16'384;
constexpr std::size_t max_host_name_bytes = 63;
constexpr Duration longest_invitation = std::chrono::days{1};
/// Agents start together, and each would otherwise be sent a directory for every other's port.
constexpr auto gathering_of_ports = 20ms;
/// Each takes in its share of the agents, so that commands never wait for thousands of writes.
constexpr std::uint32_t beats_per_pulse = 25;

using HostState = proto::Hosts::Host;

bool is_host_name(std::string_view name) {
    const auto is_allowed = [](unsigned char letter) { return std::isalnum(letter) || letter == '-' || letter == '_'; };
    return !name.empty() && name.size() <= max_host_name_bytes && std::ranges::all_of(name, is_allowed);
}

}  // namespace

Result<Registrar::Books> Registrar::Books::open(const StoreAddress& store) {
    const Time now = wall_clock();
    Registry registry = BERTH_TRY(Registry::open(store));
    Authority authority = BERTH_TRY(read_authority(registry));
    Registry::Members members = BERTH_TRY(registry.members(now));
    const auto own = std::ranges::find_if(
        members, [](const Member& each) { return !each.is_revoked && each.badge.host == real_hostname(); });
    if (own == members.end()) return fail("the store does not list this host", "`berth init` enrols it again");
    Badge own_host = own->badge;

    // This key is never stored, so it can last as long as the process.
    const Badge controller{real_hostname(), Clearance::Controller, {}, now + unlimited};
    TlsContext tls = BERTH_TRY(TlsContext::of(BERTH_TRY(authority.make_credentials(now, controller))));
    return Books{std::move(authority), std::move(tls), std::move(registry), std::move(members), std::move(own_host)};
}

Registrar::Registrar(Loop& loop, Workers& writer, Books books, Fd listener, const RunnableSite& site, Handlers handlers)
    : writer_{writer},
      books_{std::move(books)},
      handlers_{std::move(handlers)},
      port_{site.site.controller_port},
      next_pulse_{loop},
      next_publication_{loop},
      gate_{loop, std::move(listener), books_.tls, [this](Visitor visitor) { receive(std::move(visitor)); }} {
    note(std::exchange(books_.members, {}));
    configure(site);
}

void Registrar::configure(const RunnableSite& runnable) {
    const Site& site = runnable.site;
    if (site.controller_port != port_) log::warn("SlurmctldPort changes when the controller next starts");
    directory_.Clear();
    nodes_by_host_.clear();
    std::vector<std::string> plain;
    for (const Node& node : site.nodes) {
        const std::string& hostname = node.host_name();
        const std::string& address = node.address.empty() ? hostname : node.address;
        const std::string host = up_to_dot(hostname);
        nodes_by_host_[host].push_back(node.name);
        if (host == node.name && address == node.name) {
            plain.push_back(node.name);
            continue;
        }
        proto::Directory::Route& route = *directory_.add_routes();
        route.set_node(node.name);
        route.set_host(host);
        route.set_address(address);
    }
    directory_.set_nodes(fold_hostlist(plain));
    directory_.set_agent_port(site.agent_port);
    add_controllers(runnable, directory_);
    directory_.set_certificate_lifetime(runnable.headquarters.certificate_lifetime.count());
    pulse();
    publish();
}

void Registrar::pulse() {
    if (directory_.other_controllers().empty()) return;
    next_pulse_.set(std::chrono::milliseconds{between_pulses} / beats_per_pulse, [this] { pulse(); });
    beat_ = (beat_ + 1) % beats_per_pulse;
    proto::Notice notice;
    notice.set_pulse(true);
    for (const std::string bytes = notice.SerializeAsString(); const auto& [agent, member] : agents_) {
        if (std::to_underlying(agent) % beats_per_pulse == beat_) send_notice(agent, bytes);
    }
}

void Registrar::arrived(AgentId agent, MemberId member) {
    agents_[agent] = member;
    send_notice(agent, published_);
}

void Registrar::receive(Visitor visitor) {
    if (visitor.opening.has_join()) return join(std::move(visitor));
    if (!visitor.badge || !visitor.opening.has_serve())
        return gate_.turn_away(visitor, {Denial::AccessDenied, "a host without a certificate may only join"});
    if (members_.contains(visitor.badge->member)) return serve(std::move(visitor));
    // `berth init` on a standby's host enrols it behind the leader's back.
    writer_.run([this] { return books_.registry.members(wall_clock()); },
                [this, visitor = std::move(visitor)](const Changed& all) mutable {
                    if (!all) return gate_.turn_away(visitor, {Denial::Unavailable, all.error().message});
                    note(*all);
                    serve(std::move(visitor));
                });
}

void Registrar::serve(Visitor visitor) {
    const auto member = members_.find(visitor.badge->member);
    if (member == members_.end() || member->second.is_revoked) {
        return gate_.turn_away(
            visitor, {Denial::AccessDenied, visitor.badge->host + " has been revoked; it can "
                                                                  "join again with a token from `berth invite`"});
    }
    visitor.socket->send_greeting(proto::Admission{});
    handlers_.admit(std::move(visitor.socket), member->second.badge);
}

void Registrar::join(Visitor visitor) {
    const Time now = wall_clock();
    const Time expires = now + Duration{directory_.certificate_lifetime()};
    const proto::Opening::Join request = visitor.opening.join();
    writer_.run([=, this] { return books_.registry.redeem(now, sha256(request.secret()), request.host(), expires); },
                [=, this, visitor = std::move(visitor)](const Changed& changed) {
                    if (!changed) return gate_.turn_away(visitor, {Denial::AccessDenied, changed.error().message});
                    note(*changed);
                    const auto certificates =
                        books_.authority.certify(now, changed->back().badge, request.public_key());
                    if (!certificates)
                        return gate_.turn_away(visitor, {Denial::AccessDenied, certificates.error().message});
                    log::info(fmt::format("{} has joined from {}", request.host(), visitor.address));
                    proto::Admission admission;
                    admission.set_certificates(*certificates);
                    visitor.socket->send_greeting(admission);
                });
}

// The store learns of a certificate before its host does, so a revocation always outlasts it.
bool Registrar::renew(AgentId agent, std::string_view message) {
    proto::Renewal renewal;
    if (message.size() > TlsSocket::max_greeting_bytes || !parse_message(message, renewal)) return false;
    Badge badge = members_.at(agents_.at(agent)).badge;
    if (renewal.has_port()) {
        if (!std::in_range<std::uint16_t>(renewal.port())) return false;
        note_port(badge.host, renewal.port());
        return true;
    }
    const Time now = wall_clock();
    badge.expires = now + Duration{directory_.certificate_lifetime()};
    writer_.run([this, badge] { return books_.registry.extend(badge.member, badge.expires); },
                [=, this](const Changed& changed) {
                    if (!changed) return log::error(changed.error().message);
                    if (changed->empty()) return;
                    note(*changed);
                    const auto certificates = books_.authority.certify(now, badge, renewal.public_key());
                    if (!certificates) return log::error(badge.host + ": " + certificates.error().message);
                    proto::Notice notice;
                    notice.set_certificates(*certificates);
                    send_notice(agent, notice.SerializeAsString());
                });
    return true;
}

void Registrar::note_port(const std::string& host, std::uint16_t port) {
    if (std::exchange(ports_by_host_[host], port) != port)
        next_publication_.set(gathering_of_ports, [this] { publish(); });
}

void Registrar::manage(Channel channel, std::string_view request) {
    proto::ManageHosts order;
    if (!parse_message(request, order)) order.Clear();
    if (order.has_list()) return reply(channel, describe());
    const Result<> begun = order.has_invite()   ? invite(channel, order.invite())
                           : order.has_revoke() ? revoke(channel, order.revoke())
                                                : fail("the controller does not know this request");
    if (!begun) reply(channel, std::unexpected{begun.error()});
}

Result<> Registrar::invite(Channel channel, const proto::ManageHosts::Invite& request) {
    const Time now = wall_clock();
    const Duration valid_for{request.valid_for()};
    if (valid_for <= 0s || valid_for > longest_invitation) return fail("a token may last from a second to a day");
    const std::vector<std::string> hosts = BERTH_TRY(other_hosts(request.hosts()));
    proto::Hosts answer = describe(hosts);
    std::vector<Invitation> invitations;
    for (const std::string& host : hosts) {
        const Token token{host,
                          {directory_.controller_address(), port_},
                          books_.authority.pin(),
                          BERTH_TRY(make_secret(Token::secret_bytes))};
        answer.add_tokens(format_token(token));
        invitations.push_back(
            {sha256(token.secret), host, request.as_admin() ? Clearance::Admin : Clearance::Host, now + valid_for});
    }
    log::info(fmt::format("inviting {}{}", fold_hostlist(hosts), request.as_admin() ? ", to speak for root" : ""));
    writer_.run([=, this] { return books_.registry.invite(now, invitations); },
                [=, this](const Result<>& stored) {
                    reply(channel, stored ? Result<proto::Hosts>{answer} : std::unexpected{stored.error()});
                });
    return {};
}

Result<> Registrar::revoke(Channel channel, std::string_view list) {
    const std::vector<std::string> hosts = BERTH_TRY(other_hosts(list));
    writer_.run([=, this] { return books_.registry.revoke(hosts); },
                [=, this](const Changed& changed) {
                    if (!changed) return reply(channel, std::unexpected{changed.error()});
                    log::info("revoked " + fold_hostlist(hosts));
                    note(*changed);
                    reply(channel, describe(hosts));
                });
    return {};
}

Result<std::vector<std::string>> Registrar::other_hosts(std::string_view list) const {
    std::vector<std::string> hosts = BERTH_TRY(expand_hostlist(list));
    if (hosts.empty() || hosts.size() > most_hosts) return fail(fmt::format("name from 1 to {} hosts", most_hosts));
    for (std::string& host : hosts) {
        if (!is_host_name(up_to_dot(host))) return fail(fmt::format("\"{}\" is not a host's name", host));
        host = up_to_dot(host);
        if (host == own_host().host) return fail(host + " is the controller's own host, and always a member");
    }
    return hosts;
}

void Registrar::note(const Registry::Members& changed) {
    for (const Member& member : changed) members_[member.badge.member] = member;
    if (std::ranges::none_of(changed, &Member::is_revoked)) return;
    for (const auto& [agent, member] : std::map{agents_}) {
        if (members_.at(member).is_revoked) handlers_.expel(agent);
    }
    publish();
}

void Registrar::publish() {
    proto::Notice notice;
    *notice.mutable_directory() = directory_;
    for (const auto& [host, number] : ports_by_host_) {
        proto::Directory::Port& port = *notice.mutable_directory()->add_ports();
        port.set_host(host);
        port.set_number(number);
    }
    const Time long_ago = wall_clock() - clock_allowance;
    for (const auto& [id, member] : members_) {
        if (member.is_revoked && member.badge.expires >= long_ago)
            notice.mutable_directory()->add_revoked(std::to_underlying(id));
    }
    if (std::exchange(published_, notice.SerializeAsString()) == published_) return;
    for (const auto& [agent, member] : agents_) send_notice(agent, published_);
}

void Registrar::send_notice(AgentId agent, const std::string& notice) const {
    Outgoing outgoing{agent};
    outgoing.message.set_trust(notice);
    handlers_.send(outgoing);
}

proto::Hosts Registrar::describe(std::span<const std::string> names) const {
    std::map<std::string, HostState, decltype(&host_less)> rows{host_less};
    for (const std::string& name : names) rows[name];
    const auto row_of = [&](const std::string& name) {
        return names.empty() || rows.contains(name) ? &rows[name] : nullptr;
    };

    std::set<MemberId> connected;
    for (const auto& [agent, member] : agents_) connected.insert(member);
    for (const auto& [id, member] : members_) {
        HostState* const row = row_of(member.badge.host);
        if (row == nullptr || (member.is_revoked && row->has_state())) continue;
        row->set_state(member.is_revoked                     ? HostState::REVOKED
                       : connected.contains(id)              ? HostState::CONNECTED
                       : member.badge.expires < wall_clock() ? HostState::EXPIRED
                                                             : HostState::AWAY);
        if (member.is_revoked) continue;
        row->set_is_admin(member.badge.clearance == Clearance::Admin);
        row->set_expires(member.badge.expires.time_since_epoch().count());
    }
    for (const auto& [host, nodes] : nodes_by_host_) {
        if (HostState* const row = row_of(host)) row->set_nodes(fold_hostlist(nodes));
    }
    proto::Hosts hosts;
    for (auto& [name, row] : rows) {
        row.set_name(name);
        *hosts.add_hosts() = std::move(row);
    }
    return hosts;
}

void Registrar::reply(Channel channel, const Result<proto::Hosts>& hosts) const {
    proto::Reply message = hosts ? proto::Reply{} : refusal_reply({Denial::Failed, hosts.error().message});
    if (hosts) hosts->SerializeToString(message.mutable_hosts());
    handlers_.send(answer(channel, message));
}

}  // namespace berth
