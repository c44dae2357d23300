#include "controller/founding.h"

#include <algorithm>

#include <fmt/core.h>

#include "api/trust_files.h"
#include "controller/site_source.h"
#include "store/backup.h"
#include "trust/endpoint.h"

namespace berth {

Result<Authority> read_authority(Registry& registry) {
    const std::optional<std::string> pem = BERTH_TRY(registry.authority());
    if (!pem)
        return fail("the store is not that of a cluster of real hosts", "`berth restore` or `berth init` makes one");
    Result<Authority> authority = Authority::read(*pem);
    if (!authority) return damage(authority.error().message);
    return authority;
}

void add_controllers(const RunnableSite& runnable, proto::Directory& directory) {
    const Site& site = runnable.site;
    const std::vector<ControllerHost>& all = runnable.headquarters.controllers;
    directory.set_controller_address(site.controller_address.empty() ? real_hostname() : site.controller_address);
    directory.set_controller_port(site.controller_port);
    if (all.size() <= 1) return;
    for (const auto& [name, address] : all)
        name == real_hostname() ? directory.set_controller_address(address) : directory.add_other_controllers(address);
}

Result<> check_is_listed(const Headquarters& headquarters) {
    const auto is_here = [](const ControllerHost& host) {
        return host.name == real_hostname() || host.name == "localhost";
    };
    if (headquarters.controllers.empty() || std::ranges::any_of(headquarters.controllers, is_here)) return {};
    return fail(fmt::format("slurm.conf does not name {} as a controller", real_hostname()),
                fmt::format("add the line SlurmctldHost={}, on every controller's host", real_hostname()));
}

Result<> found_cluster(const StateDir& dir, const std::string& configuration) {
    const TrustFiles files{dir};
    const Time now = wall_clock();
    const RunnableSite runnable = BERTH_TRY(load_site(configuration));
    const StoreAddress store = store_of(dir, runnable);
    BERTH_TRY(check_nothing_left_behind(store));
    if (store.is_shared()) BERTH_TRY(check_is_listed(runnable.headquarters));
    Registry registry = BERTH_TRY(Registry::open(store));
    BERTH_TRY(registry.keep_authority(BERTH_TRY(Authority::found(now)).pem()));
    const Authority authority = BERTH_TRY(read_authority(registry));
    const Time expires = now + runnable.headquarters.certificate_lifetime;
    const Badge badge = BERTH_TRY(registry.enrol(real_hostname(), Clearance::Admin, expires)).back().badge;

    // For this host's agent to find the leader by.
    proto::Directory directory;
    add_controllers(runnable, directory);
    if (!directory.other_controllers().empty())
        BERTH_TRY(write_secret(files.directory(), directory.SerializeAsString()));
    BERTH_TRY(write_secret(files.configuration(), configuration));
    return write_secret(files.credentials(), BERTH_TRY(authority.make_credentials(now, badge)));
}

Result<> enrol_in_place(const StateDir& dir, const RunnableSite& runnable, std::span<const std::string> hosts) {
    const Time now = wall_clock();
    const std::string own = real_hostname();
    Registry registry = BERTH_TRY(Registry::open(store_of(dir, runnable)));
    const Authority authority = BERTH_TRY(read_authority(registry));
    std::vector<std::string> earlier;
    for (const Member& member : BERTH_TRY(registry.members(now))) {
        if (!member.is_revoked && member.badge.host != own) earlier.push_back(member.badge.host);
    }
    BERTH_TRY(registry.revoke(earlier));

    const Time expires = now + runnable.headquarters.certificate_lifetime;
    const std::string controller = format_endpoint({runnable.site.controller_address, runnable.site.controller_port});
    for (const std::string& host : hosts) {
        if (host == own) continue;
        const Badge badge = BERTH_TRY(registry.enrol(host, Clearance::Admin, expires)).back().badge;
        const StateDir there = dir.on(host);
        const TrustFiles files{there};
        BERTH_TRY(make_folders(there));
        BERTH_TRY(write_secret(files.controller(), controller + '\n'));
        BERTH_TRY(write_secret(files.credentials(), BERTH_TRY(authority.make_credentials(now, badge))));
    }
    return {};
}

}  // namespace berth
