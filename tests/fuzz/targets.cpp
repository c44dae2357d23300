#include "fuzz/targets.h"

#include <array>

namespace berth::fuzz {

std::span<const Target> targets() {
    static constexpr auto table = std::to_array<Target>({
        {"hostlist", try_hostlist},
        {"indices", try_indices},
        {"constraint", try_constraint},
        {"dependency", try_dependency},
        {"times", try_times},
        {"amounts", try_amounts},
        {"task_settings", try_task_settings},
        {"configuration", try_configuration},
        {"script", try_script},
        {"trace", try_trace},
        {"other_programs", try_other_programs},
        {"listings", try_listings},
        {"administration", try_administration},
        {"requests", try_requests},
    });
    return table;
}

}  // namespace berth::fuzz
