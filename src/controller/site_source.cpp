#include "controller/site_source.h"

#include <unistd.h>

#include <fmt/core.h>

#include "api/trust_files.h"
#include "base/fd.h"
#include "hardware/fitting.h"
#include "hardware/survey.h"
#include "net/log.h"

namespace berth {
namespace {

/// One app of each kind that needs no more than a package.
PortalRules portal_of_one_machine(const Site& site) {
    PortalRules rules{.disks = {"%h"}};
    for (const auto& [name, kind] :
         {std::pair{"Desktop", AppKind::Desktop}, {"Terminal", AppKind::Terminal}, {"Jupyter", AppKind::Web}}) {
        rules.apps.push_back({.name = name,
                              .kind = kind,
                              .partition = site.partitions.front().name,
                              .memory = *site.defaults.memory_per_cpu,
                              .max_time = 24h});
    }
    return rules;
}

/// One node, with the processors, memory and GPUs that this process may use.
Result<RunnableSite> this_machine() {
    const proto::Hardware hardware = BERTH_TRY(run_survey());
    RunnableSite runnable = BERTH_TRY(
        parse_site(fmt::format(R"(
        SelectType=select/cons_tres
        SelectTypeParameters=CR_CPU_Memory
        MaxArraySize=1000001
        DefMemPerCPU={}
        AccountingStorageTRES={}
        {}
        PartitionName=main Nodes=ALL Default=YES)",
                               hardware.memory() / count_cpus(hardware), hardware.gpus().empty() ? "cpu" : "gres/gpu",
                               node_line(hardware, real_hostname()))));
    runnable.site.rules.containment = all_containment;
    runnable.site.enforces.limits = true;
    runnable.site.portal = portal_of_one_machine(runnable.site);
    return runnable;
}

}  // namespace

Result<SiteSource> source_for(const StateDir& dir, const SiteSource& given) {
    const TrustFiles files{dir};
    if (!files.is_member()) return given;
    if (!files.has_controller()) return fail("this host has joined a cluster whose controller is on another");
    if (!given.configuration.empty()) return fail("this cluster has real hosts", "`berth init` names its slurm.conf");
    return SiteSource{BERTH_TRY(read_file(files.configuration(), 1 << 16)), true};
}

Result<RunnableSite> read_site(const SiteSource& source) {
    RunnableSite runnable = BERTH_TRY(source.configuration.empty() ? this_machine() : load_site(source.configuration));
    for (const std::string& warning : runnable.warnings) log::warn(warning);
    if (std::string& mail = runnable.site.mail_program; ::access(mail.c_str(), X_OK) != 0) {
        if (mail != Site{}.mail_program) log::warn(fail_errno("no mail is sent: MailProg " + mail).error().message);
        mail.clear();
    }
    if (source.has_site_programs) return runnable;
    NodeRules& rules = runnable.site.rules;
    rules.prolog = rules.epilog = rules.task_prolog = rules.task_epilog = rules.health_check = "";
    rules.required_paths.clear();
    runnable.site.guard.mode = GuardMode::Off;
    runnable.headquarters.store_url.clear();
    // An emulation writes none of the real site's files. A relative path is in its own folder.
    runnable.site.archive_folder.clear();
    if (runnable.site.status_file.starts_with('/')) runnable.site.status_file.clear();
    // An emulation opens no door of the real site's.
    const PortalRules wanted = std::exchange(runnable.site.portal, {});
    PortalRules& portal = runnable.site.portal;
    std::tie(portal.min_uid, portal.disks, portal.module_paths, portal.apps) =
        std::tie(wanted.min_uid, wanted.disks, wanted.module_paths, wanted.apps);
    if (wanted.is_on_loopback()) portal.port = wanted.port;
    if (!source.configuration.empty()) runnable.site.mail_program.clear();
    return runnable;
}

}  // namespace berth
