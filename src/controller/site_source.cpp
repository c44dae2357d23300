#include "controller/site_source.h"

#include "controller/this_machine.h"
#include "net/log.h"

namespace berth {
namespace {

Result<RunnableSite> this_machine() {
    RunnableSite runnable = BERTH_TRY(parse_site(BERTH_TRY(describe_this_machine())));
    runnable.site.rules.containment = {.cores = true, .memory = true, .swap = true, .devices = true};
    return runnable;
}

}  // namespace

Result<RunnableSite> read_site(const SiteSource& source) {
    RunnableSite runnable = BERTH_TRY(source.configuration.empty() ? this_machine() : load_site(source.configuration));
    for (const std::string& warning : runnable.warnings) log::warn(warning);
    if (source.has_site_programs) return runnable;
    NodeRules& rules = runnable.site.rules;
    rules.prolog = rules.epilog = rules.task_prolog = rules.task_epilog = rules.health_check = "";
    rules.required_paths.clear();
    return runnable;
}

}  // namespace berth
