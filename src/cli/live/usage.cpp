#include "cli/live/usage.h"

#include <deque>

#include <fmt/core.h>

#include "base/process.h"
#include "cli/facts/step.h"
#include "cli/live/attachment.h"

namespace berth::cli {

Verdict<Usage> measure_step(const StateDir& dir, const Job& job, const Step& step) {
    constexpr Duration patience = 10s;
    std::deque<Attachment> nodes;
    std::vector<Attachment*> awaited;
    for (const StepShare& share : step.shares) {
        if (share.is_done) continue;
        proto::Attach attach = attach_to(job, share.node);
        is_script(step) ? attach.set_script_usage(true) : attach.set_usage(std::to_underlying(step.id));
        awaited.push_back(&nodes.emplace_back(dir, attach, patience));
    }
    raise_descriptor_limit();  // It has a connection for each node.

    Usage total = step.ending ? step.ending->usage : Usage{};
    std::optional<Refusal> refusal;
    while (!awaited.empty() && !refusal) {
        serve(awaited);
        std::erase_if(awaited, [&](Attachment* node) {
            proto::Usage part;
            if (node->link().receive(part)) {
                node->link().write();
                total += decoded<Usage>(part);
                return true;
            }
            if (const auto& failure = node->failure())
                refusal = {failure->denial, fmt::format("{}: {}", node->node(), failure->hint)};
            return false;
        });
    }
    if (refusal) return std::unexpected{*refusal};
    return total;
}

bool measure_running_steps(const StateDir& dir, Job& job, Time now) {
    for (Step& step : job.run->steps) {
        if (has_ended(step.state)) continue;
        const Verdict<Usage> usage = measure_step(dir, job, step);
        if (!usage) return false;
        step.ending = Ending{.time = now + 1s, .usage = *usage};
    }
    return true;
}

}  // namespace berth::cli
