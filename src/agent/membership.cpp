#include "agent/membership.h"

#include <unistd.h>

#include <algorithm>

#include <fmt/core.h>

#include "api/allocation_files.h"
#include "net/log.h"
#include "syntax/date.h"
#include "syntax/hostlist.h"
#include "trust/token.h"

namespace berth {
namespace {

constexpr std::size_t max_pem_bytes = 64 << 10;

Verdict<proto::Admission> call_and_wait(Call::Wish wish) {
    Loop loop;
    Workers resolver{loop, 1};
    Verdict<proto::Admission> outcome = refuse(Denial::Interrupted, "interrupted");
    const Call call{loop, resolver, std::move(wish), [&](Verdict<Call::Admitted> admitted) {
                        outcome = admitted ? Verdict<proto::Admission>{admitted->admission}
                                           : std::unexpected{admitted.error()};
                        loop.stop();
                    }};
    loop.run();
    return outcome;
}

}  // namespace

Result<> join_cluster(const StateDir& dir, std::string_view tokens) {
    const Token token = BERTH_TRY(find_token(tokens, real_hostname()));
    const KeyPair keys = BERTH_TRY(make_key_pair());
    Call::Wish wish{token.controller, BERTH_TRY(TlsContext::pinned_to(token.pin)), expect_controller};
    proto::Opening::Join& join = *wish.opening.mutable_join();
    join.set_host(token.host);
    join.set_secret(token.secret);
    join.set_public_key(keys.public_der);

    const Verdict<proto::Admission> admission = call_and_wait(std::move(wish));
    if (!admission) {
        return fail(
            admission.error().hint,
            admission.error().denial == Denial::AccessDenied
                ? fmt::format("`berth invite {}` on an admin host prints a new one", token.host)
                : "the token names the controller as SlurmctldHost and SlurmctldPort do, and pins its authority");
    }
    const std::string credentials = keys.private_pem + admission->certificates();
    BERTH_TRY(TlsContext::of(credentials));
    const TrustFiles files{dir};
    ::unlink(files.directory().c_str());
    BERTH_TRY(write_secret(files.controller(), format_endpoint(token.controller) + '\n'));
    return write_secret(files.credentials(), credentials);
}

Result<Membership> Membership::load(const StateDir& dir) {
    const TrustFiles files{dir};
    Result<TlsContext> tls = TlsContext::of(BERTH_TRY(read_file(files.credentials(), max_pem_bytes)));
    if (!tls) {
        return fail(fmt::format("{}: {}", files.credentials(), tls.error().message),
                    files.has_controller() ? "`berth init` replaces it" : "`berth join` replaces it");
    }
    Membership membership{files, std::move(*tls)};
    membership.chooses_port_ = is_allocation(dir);
    if (!files.has_controller())
        membership.joined_at_ = BERTH_TRY(parse_endpoint(BERTH_TRY(read_file(files.controller(), 1024))));
    proto::Directory directory;
    if (parse_message(read_file(files.directory(), max_frame).value_or(""), directory))
        membership.take(std::move(directory));
    return membership;
}

std::vector<Endpoint> Membership::controllers() const {
    if (!joined_at_ && !has_standbys()) return {};
    const auto port = static_cast<std::uint16_t>(directory_.controller_port());
    std::vector<Endpoint> all;
    if (!directory_.controller_address().empty()) all.emplace_back(directory_.controller_address(), port);
    for (const std::string& address : directory_.other_controllers()) all.emplace_back(address, port);
    if (joined_at_ && std::ranges::count(all, *joined_at_) == 0) all.push_back(*joined_at_);
    return all;
}

std::optional<Membership::Route> Membership::route_to(const std::string& node) const {
    if (std::ranges::binary_search(plain_nodes_, node)) return Route{node, {node, port_of(node)}};
    const auto route = routes_.find(node);
    return route == routes_.end() ? std::nullopt : std::optional{route->second};
}

std::optional<std::uint16_t> Membership::own_port() const {
    return has_nodes_ ? std::optional{usual_port()} : std::nullopt;
}

std::uint16_t Membership::port_of(const std::string& host) const {
    const auto chosen = ports_.find(host);
    return chosen == ports_.end() ? usual_port() : chosen->second;
}

Result<std::optional<std::string>> Membership::renewal(Time now) {
    const Duration lifetime{directory_.certificate_lifetime()};
    const Duration left = badge().expires - now;
    // Also if the site has since asked for shorter lives.
    if (lifetime == 0s || (3 * left > 2 * lifetime && left <= lifetime + clock_allowance)) return std::nullopt;
    if (!next_keys_) next_keys_ = BERTH_TRY(make_key_pair());
    proto::Renewal renewal;
    renewal.set_public_key(next_keys_->public_der);
    return renewal.SerializeAsString();
}

Result<> Membership::hear(std::string_view message) {
    proto::Notice notice;
    if (!parse_message(message, notice)) return fail("the controller's notice is damaged");
    if (notice.has_directory()) {
        const std::string bytes = notice.directory().SerializeAsString();
        if (bytes == directory_.SerializeAsString()) return {};
        take(std::move(*notice.mutable_directory()));
        return write_secret(files_.directory(), bytes);
    }
    if (!notice.has_certificates() || !next_keys_) return {};
    // Unless it is stored, the renewal is asked for again.
    const std::string credentials = next_keys_->private_pem + notice.certificates();
    TlsContext renewed = BERTH_TRY(TlsContext::of(credentials));
    BERTH_TRY(write_secret(files_.credentials(), credentials));
    tls_ = std::move(renewed);
    next_keys_.reset();
    log::info("renewed this host's certificate until " + format_date(badge().expires));
    return {};
}

void Membership::take(proto::Directory directory) {
    directory_ = std::move(directory);
    plain_nodes_ = expand_hostlist(directory_.nodes()).value_or(std::vector<std::string>{});
    std::ranges::sort(plain_nodes_);
    has_nodes_ = std::ranges::binary_search(plain_nodes_, badge().host);
    ports_.clear();
    for (const proto::Directory::Port& port : directory_.ports()) ports_[port.host()] = port.number();
    routes_.clear();
    for (const proto::Directory::Route& route : directory_.routes()) {
        routes_[route.node()] = {route.host(), {route.address(), port_of(route.host())}};
        has_nodes_ = has_nodes_ || route.host() == badge().host;
    }
    revoked_.clear();
    for (const std::uint64_t member : directory_.revoked()) revoked_.insert(MemberId{member});
}

}  // namespace berth
