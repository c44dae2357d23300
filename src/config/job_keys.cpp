#include "config/job_keys.h"

#include <fmt/core.h>

#include "base/text.h"

namespace berth::config {

Outcome set_memory(std::optional<Mebibytes>& wanted, std::optional<Mebibytes>& other, Text text) {
    wanted = BERTH_TRY(memory_if_any(text));
    if (wanted) other.reset();
    return {};
}

Outcome read_job_defaults(Text text, JobDefaults& defaults) {
    for (const std::string& item : split_list(text)) {
        const Text name = Text{item}.substr(0, item.find('='));
        const Text value = Text{item}.substr(std::min(name.size() + 1, item.size()));
        const bool is_cpus = BERTH_TRY(choice(name, "DefCpuPerGPU|DefMemPerGPU")) == 0;
        BERTH_TRY(is_cpus ? set(defaults.cpus_per_gpu, number(value, 1, 65535))
                          : set(defaults.memory_per_gpu, memory_if_any(value)));
    }
    return {};
}

Outcome read_preempt_mode(Text text, PreemptMode clusters, PreemptMode& mode) {
    mode = PreemptMode::Off;
    Judgement judgement;
    for (const std::string& item : split_list(to_upper(text))) {
        BERTH_TRY(choice(item, "OFF|CANCEL|REQUEUE|SUSPEND|GANG|WITHIN|PRIORITY|CLUSTER|CHECKPOINT|ON"));
        if (item == "CANCEL" || item == "REQUEUE") {
            if (mode != PreemptMode::Off) return fail(fmt::format("\"{}\" is more than one mode", text));
            mode = item == "CANCEL" ? PreemptMode::Cancel : PreemptMode::Requeue;
        } else if (item == "CLUSTER") {
            mode = clusters;
        } else if (item == "GANG") {
            judgement = worse(judgement, {Support::Unsupported, "there is no gang scheduling"});
        } else if (item == "WITHIN" || item == "PRIORITY") {
            judgement = worse(judgement, {Support::Unsupported, fmt::format("{} has no effect", item)});
        } else if (item != "OFF") {
            judgement = {Support::Unsupported, fmt::format("{} preempts nothing; CANCEL and REQUEUE do", item)};
        }
    }
    return judgement;
}

Result<Duration> minutes_or_unlimited(Text text) {
    if (is_unlimited(text)) return unlimited;
    return std::chrono::minutes{BERTH_TRY(number(text, 0, 65533))};
}

}  // namespace berth::config
