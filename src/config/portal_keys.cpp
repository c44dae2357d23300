#include "config/portal_keys.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include <fmt/core.h>

#include "base/text.h"
#include "config/values.h"
#include "syntax/constraint.h"
#include "syntax/duration.h"
#include "syntax/memory.h"

namespace berth::config {
namespace {

constexpr std::size_t max_apps = 100;

template <class Value>
struct Draft {
    Value& value;
    const std::string& folder;

    Result<std::string> path(Text text) const {
        if (text.empty()) return fail("the path is empty");
        return (std::filesystem::path{folder} / text).lexically_normal().string();
    }
};
using PortalDraft = Draft<PortalRules>;
using AppDraft = Draft<AppType>;

bool is_word(Text text, Text also) {
    return !text.empty() && std::ranges::all_of(text, [&](char c) {
        return std::isalnum(static_cast<unsigned char>(c)) != 0 || also.contains(c);
    });
}

Result<std::string> word(Text text) {
    if (is_word(text, "._-") && text.size() <= 64) return std::string{text};
    return fail(fmt::format("\"{}\" is not a name of up to 64 letters, digits, dots, dashes and underscores", text));
}

Outcome read_listen(Text text, PortalDraft& draft) {
    const std::size_t colon = std::min(text.rfind(':'), text.size());
    std::string address{text.substr(0, colon)};
    const bool is_version_6 = address.starts_with('[') && address.ends_with(']');
    if (is_version_6) address = address.substr(1, address.size() - 2);
    in6_addr bytes{};
    if (colon == text.size() || ::inet_pton(is_version_6 ? AF_INET6 : AF_INET, address.c_str(), &bytes) != 1)
        return fail(fmt::format("\"{}\" is not an address and a port, such as 0.0.0.0:443 or [::]:443", text));
    draft.value.address = address;
    return set(draft.value.port, number(text.substr(colon + 1), 0, 65535));
}

/// As a browser writes an origin.
Result<std::string> origin(Text text) {
    constexpr Text scheme = "https://";
    std::string url = to_lower(text.substr(0, text.size() - (text.ends_with('/') ? 1 : 0)));
    if (!url.starts_with(scheme) || !is_word(Text{url}.substr(scheme.size()), ".-:"))
        return fail(fmt::format("\"{}\" is not https://HOST or https://HOST:PORT", text));
    if (url.ends_with(":443")) url.resize(url.size() - 4);
    return url;
}

Text host_in(Text url) {
    url.remove_prefix(url.rfind('/') + 1);
    return url.substr(0, url.find(':'));
}

Outcome read_disks(Text text, PortalDraft& draft) {
    for (const std::string& path : split_list(text))
        draft.value.disks.push_back(path.starts_with("%h") ? path : BERTH_TRY(require_absolute(path)));
    return {};
}

Outcome read_module_paths(Text text, PortalDraft& draft) {
    for (const std::string& path : split_list(text)) draft.value.module_paths.push_back(BERTH_TRY(draft.path(path)));
    return {};
}

constexpr auto portal_keys = std::to_array<Key<PortalDraft>>({
    {"PortalListen", read_listen},
    {"PortalUrl", [](Text v, PortalDraft& d) { return set(d.value.url, origin(v)); }},
    {"PortalAppsUrl", [](Text v, PortalDraft& d) { return set(d.value.apps_url, origin(v)); }},
    {"PortalCertificate", [](Text v, PortalDraft& d) { return set(d.value.certificate, d.path(v)); }},
    {"PortalKey", [](Text v, PortalDraft& d) { return set(d.value.key, d.path(v)); }},
    {"PortalPamService", [](Text v, PortalDraft& d) { return set(d.value.pam_service, word(v)); }},
    {"PortalProxySocket", [](Text v, PortalDraft& d) { return set(d.value.proxy_socket, require_absolute(v)); }},
    {"PortalProxyGroup", [](Text v, PortalDraft& d) { return set(d.value.proxy_group, word(v)); }},
    {"PortalProxyHeader", [](Text v, PortalDraft& d) { return set(d.value.proxy_header, word(v)); }},
    {"PortalMinUid", [](Text v, PortalDraft& d) { return set(d.value.min_uid, number(v, 1)); }},
    {"PortalDisks", read_disks},
    {"PortalQuotaProgram", [](Text v, PortalDraft& d) { return set(d.value.quota_program, d.path(v)); }},
    {"PortalModules", read_module_paths},
});

Outcome read_gpus(Text text, AppDraft& draft) {
    const std::vector<Gres> gpus = BERTH_TRY(parse_gpus(text));
    if (gpus.size() != 1 || gpus[0].count > 1024) return fail(fmt::format("\"{}\" is not [MODEL:]COUNT", text));
    draft.value.gpu_model = gpus[0].type;
    draft.value.gpus = gpus[0].count;
    return {};
}

Result<Duration> time_limit(Text text) {
    const Duration limit = BERTH_TRY(parse_time_limit(text));
    if (limit <= 0s || limit >= unlimited) return fail("an app needs a time limit, since people forget them");
    return limit;
}

Outcome read_time(Text text, AppDraft& draft) {
    draft.value.time_limit = draft.value.max_time = BERTH_TRY(time_limit(text));
    return {};
}

Result<AppKind> kind(Text text) { return static_cast<AppKind>(BERTH_TRY(choice(text, app_kind_names))); }

Result<std::string> constraint(Text text) {
    BERTH_TRY(parse_constraint(text));
    return std::string{text};
}

constexpr auto app_keys = std::to_array<Key<AppDraft>>({
    {"App", [](Text v, AppDraft& d) { return set(d.value.name, word(v)); }},
    {"About", [](Text v, AppDraft& d) { return set(d.value.about, verbatim(v)); }},
    {"Kind", [](Text v, AppDraft& d) { return set(d.value.kind, kind(v)); }},
    {"Command", [](Text v, AppDraft& d) { return set(d.value.command, verbatim(v)); }},
    {"Image", [](Text v, AppDraft& d) { return set(d.value.image, d.path(v)); }},
    {"Partition", [](Text v, AppDraft& d) { return set(d.value.partition, verbatim(v)); }},
    {"QOS", [](Text v, AppDraft& d) { return set(d.value.qos, verbatim(v)); }},
    {"Constraint", [](Text v, AppDraft& d) { return set(d.value.constraint, constraint(v)); }},
    {"CPUs", [](Text v, AppDraft& d) { return set(d.value.cpus, number(v, 1, max_node_cpus)); }},
    {"Memory", [](Text v, AppDraft& d) { return set(d.value.memory, parse_memory(v)); }},
    {"GPUs", read_gpus},
    {"Time", read_time},
    {"MaxTime", [](Text v, AppDraft& d) { return set(d.value.max_time, time_limit(v)); }},
});

Result<> check_app(AppType& app, const Site& site) {
    if (site.portal.find_app(app.name) != nullptr) return fail(fmt::format("{} is defined twice", app.name));
    if (site.portal.apps.size() == max_apps) return fail(fmt::format("there may be {} at most", max_apps));
    if (app.memory == Mebibytes{}) return fail("its Memory must be above zero");
    if (app.max_time < app.time_limit)
        return fail(fmt::format("its MaxTime is below its Time, {}", format_duration(app.time_limit)));
    if ((app.kind == AppKind::VirtualMachine) == app.image.empty())
        return fail("Kind=vm needs an Image, and no other kind takes one");
    const auto partition = app.partition.empty() ? site.default_partition() : site.find_partition(app.partition);
    if (!partition)
        return fail(app.partition.empty() ? "it needs a Partition" : "there is no partition " + app.partition);
    app.partition = site[*partition].name;
    return {};
}

}  // namespace

Result<> read_portal_key(const Pair& pair, const std::string& folder, PortalRules& rules, Report& report) {
    PortalDraft draft{rules, folder};
    return read_pairs({&pair, 1}, portal_keys, "berth.conf", draft, report);
}

Result<> read_app(const Line& line, const std::string& folder, Site& site, Report& report) {
    AppType app;
    AppDraft draft{app, folder};
    BERTH_TRY(read_pairs(line, app_keys, "app", draft, report));
    BERTH_TRY(at(line.front(), check_app(app, site)));
    site.portal.apps.push_back(std::move(app));
    return {};
}

Result<> check_portal(const PortalRules& rules, const Report& report) {
    const auto fault = [&](Text key, std::string why) {
        return fail_at({std::string{key}, "", report.place_of(key)}, {std::move(why)});
    };
    const bool has_tls = !rules.certificate.empty();
    if (has_tls == rules.key.empty())
        return fault(has_tls ? "PortalCertificate" : "PortalKey", "PortalCertificate and PortalKey go together");
    if (!rules.is_on_loopback() && !has_tls)
        return fault("PortalListen", "off 127.0.0.1 the portal serves only TLS, and needs PortalCertificate");
    if (rules.url.empty() && (has_tls || !rules.proxy_socket.empty()))
        return fault(has_tls ? "PortalCertificate" : "PortalProxySocket",
                     "it needs PortalUrl, the address that browsers use");
    if (!rules.url.empty() && !has_tls && rules.proxy_socket.empty())
        return fault("PortalUrl", "it needs PortalCertificate or PortalProxySocket");
    if (!rules.proxy_group.empty() && rules.proxy_socket.empty())
        return fault("PortalProxyGroup", "it needs PortalProxySocket");
    if (!rules.apps_url.empty() && (rules.url.empty() || host_in(rules.url) == host_in(rules.apps_url)))
        return fault("PortalAppsUrl",
                     "it needs a PortalUrl with another host name, since cookies do not tell ports apart");
    if (!rules.url.empty() && rules.apps_url.empty() &&
        std::ranges::count(rules.apps, AppKind::Web, &AppType::kind) > 0)
        return fault("PortalUrl", "web apps need PortalAppsUrl too, a second name for this host");
    return {};
}

}  // namespace berth::config
