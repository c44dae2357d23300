/// berth hosts, invite and revoke: an admin's say in which hosts belong to the cluster.

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "api/client.h"
#include "base/columns.h"
#include "base/text.h"
#include "cli/berth/ask.h"
#include "cli/berth/subcommands.h"
#include "cli/queries.h"
#include "proto/trust.pb.h"
#include "syntax/date.h"
#include "syntax/duration.h"
#include "syntax/hostlist.h"

namespace berth::cli {
namespace {

using Host = proto::Hosts::Host;

struct InviteOptions : Invocation {
    bool as_admin = false;
    Duration valid_for = 15min;
};

constexpr Synopsis hosts_synopsis{"berth hosts", "",
                                  "Lists the hosts that have joined, and those that slurm.conf still expects.", true};

constexpr Synopsis invite_synopsis{
    "berth invite", "HOSTS...",
    "Prints a token for each host, a line each. It lets that host run `berth join` once.\n"
    "A host that slurm.conf gives no node is a login host.",
    true};

constexpr auto invite_flags = std::to_array<Flag<InviteOptions>>({
    {{"admin", 0, "", "let root on these hosts act as the cluster's admin"}, set<&InviteOptions::as_admin>},
    {{"valid-for", 0, "TIME", "in minutes, or as MM:SS or H:MM:SS; by default 15, and at most a day"},
     [](InviteOptions& options, std::string_view value) -> Result<> {
         const Result<Duration> time = parse_duration(value);
         if (!time) return fail("berth: error: --valid-for: " + time.error().message, time.error().hint);
         options.valid_for = *time;
         return {};
     }},
});

constexpr Synopsis revoke_synopsis{"berth revoke", "HOSTS...",
                                   "Shuts hosts out at once: their connections end, and their certificates and unused\n"
                                   "tokens are refused from now on. Their nodes go down after SlurmdTimeout.",
                                   true};

Result<proto::Hosts> manage(const proto::ManageHosts& order) {
    proto::Request request;
    order.SerializeToString(request.mutable_manage_hosts());
    proto::Hosts hosts;
    if (!hosts.ParseFromString(BERTH_TRY(ask_controller(request)).hosts()))
        return fail("the controller's answer is damaged");
    return hosts;
}

std::string names_where(const proto::Hosts& hosts, bool (*passes)(const Host&)) {
    std::vector<std::string> names;
    for (const Host& host : hosts.hosts()) {
        if (passes(host)) names.push_back(host.name());
    }
    return fold_hostlist(names);
}

Result<int> list(const Invocation& /*options*/) {
    constexpr std::array states{"not joined", "connected", "away", "expired", "revoked"};
    proto::ManageHosts order;
    order.set_list(true);
    const proto::Hosts hosts = BERTH_TRY(manage(order));
    std::vector<Cells> rows{{"HOST", "STATE", "ADMIN", "CERTIFIED_UNTIL", "NODES"}};
    for (const Host& host : hosts.hosts()) {
        rows.push_back({host.name(), states.at(host.state()), host.is_admin() ? "yes" : "no",
                        host.has_expires() ? format_date(Time{Duration{host.expires()}}) : "-",
                        host.nodes().empty() ? "-" : host.nodes()});
    }
    fmt::print("{}", format_columns("<<<<<", rows));
    return 0;
}

Result<int> invite(const InviteOptions& options) {
    proto::ManageHosts order;
    order.mutable_invite()->set_hosts(join(options.operands, ","));
    order.mutable_invite()->set_as_admin(options.as_admin);
    order.mutable_invite()->set_valid_for(options.valid_for.count());
    const proto::Hosts hosts = BERTH_TRY(manage(order));
    for (const std::string& token : hosts.tokens()) fmt::print("{}\n", token);

    constexpr Console console{"berth"};
    if (const auto names = names_where(hosts, [](const Host& host) { return host.nodes().empty(); }); !names.empty())
        console.advise(fmt::format("slurm.conf has no node on {}, which will only submit jobs", names));
    if (const auto names = names_where(hosts, [](const Host& host) { return host.has_expires(); }); !names.empty())
        console.advise(fmt::format("joining again will revoke the present certificate of {}", names));
    return 0;
}

Result<int> revoke(const Invocation& options) {
    proto::ManageHosts order;
    order.set_revoke(join(options.operands, ","));
    const proto::Hosts hosts = BERTH_TRY(manage(order));
    fmt::print("Revoked {}.\n", names_where(hosts, [](const Host& /*host*/) { return true; }));
    return 0;
}

}  // namespace

int run_hosts(Arguments arguments) { return run_subcommand<Invocation>(hosts_synopsis, {}, arguments, list); }

int run_invite(Arguments arguments) {
    return run_subcommand<InviteOptions>(invite_synopsis, invite_flags, arguments, invite);
}

int run_revoke(Arguments arguments) { return run_subcommand<Invocation>(revoke_synopsis, {}, arguments, revoke); }

}  // namespace berth::cli
