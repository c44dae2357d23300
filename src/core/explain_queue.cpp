#include "core/explain_queue.h"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "base/containers.h"
#include "base/text.h"
#include "core/diagnosis.h"
#include "core/explain_policy.h"
#include "core/outlook.h"
#include "core/privacy.h"
#include "core/shares.h"
#include "sched/node_fit.h"
#include "syntax/duration.h"
#include "syntax/memory.h"

namespace berth {
namespace {

constexpr std::size_t most_jobs_named = 8;
constexpr std::size_t most_counted_ahead = 5000;

/// Running jobs, each after the time by which it ends.
using Holders = std::vector<std::pair<Time, JobId>>;

/// "4 CPUs, 8G of memory and gpu:V100:2".
std::string describe_amounts(std::int64_t cpus, Mebibytes memory, const std::vector<Gres>& gres) {
    std::vector<std::string> parts{counted(cpus, "CPU")};
    if (memory > Mebibytes{0}) parts.push_back(format_memory(memory) + " of memory");
    if (!gres.empty()) parts.push_back(format_gres(gres));
    const std::string last = parts.back();
    parts.pop_back();
    return parts.empty() ? last : fmt::format("{} and {}", join(parts, ", "), last);
}

std::string describe_need(const Job& job, const Option& option, const Shaped& shaped) {
    const Shape& shape = *option.shape;
    const Tres& least = shaped.demand.least;
    std::vector<Gres> gres;
    for (const GresNeed& need : shape.gres) {
        const std::int64_t tasks = shaped.demand.tasks / shape.task_multiplier;
        gres.emplace_back(
            need.name, need.type,
            need.is_pooled ? shape.pooled_gpus : std::max(need.per_node * least.nodes, need.per_task * tasks));
    }
    const std::string& constraint = job.request().resources.constraint;
    return fmt::format("{} on {}{}{}, {}", describe_amounts(least.cpus, least.memory, gres),
                       counted(least.nodes, shape.exclusive ? "whole node" : "node"),
                       shape.memory_per_node == Mebibytes{0} ? " with all the memory there" : "",
                       constraint.empty() ? "" : fmt::format(" with the features \"{}\"", constraint),
                       option.limit == unlimited ? "with no time limit" : "for " + format_duration(option.limit));
}

/// " (12 of bob, 3 of alice)".
std::string describe_owners(const std::map<std::string, std::size_t>& jobs_by_user) {
    constexpr std::size_t most_users = 3;
    std::vector<std::pair<std::string, std::size_t>> users{jobs_by_user.begin(), jobs_by_user.end()};
    std::ranges::stable_sort(users, std::greater{}, [](const auto& each) { return each.second; });
    std::vector<std::string> parts;
    for (const auto& [user, jobs] : users | std::views::take(most_users))
        parts.push_back(fmt::format("{} of {}", jobs, user));
    return parts.empty() ? "" : fmt::format(" ({}{})", join(parts, ", "), users.size() > most_users ? ", ..." : "");
}

/// Tells of one of a queued job's options.
class OptionStory {
public:
    OptionStory(State& state, const Job& job, std::size_t option)
        : state_{state},
          job_{job},
          planner_{state.planner()},
          inventory_{state.layout->inventory},
          option_{planner_.queue().find(job.id)->options[option]},
          shape_{*option_.shape},
          rank_{planner_.queue().rank(job.id, option)} {}

    void tell(const Narrative& story) const {
        const auto shaped = state_.layout->shape(job_.request().resources, shape_.partition);
        story.say(fmt::format("In {} it needs {}.", state_.site()[shape_.partition].name,
                              describe_need(job_, option_, *shaped)));
        if (const auto breach = planner_.block_of(job_.id, rank_.option, state_.now))
            return explain_limit(state_, *breach, story);
        explain_fences(state_, option_, story);
        if (shape_.max_switches > 0) {
            story.say(fmt::format("It holds out for --switches={}, and will take any nodes", shape_.max_switches),
                      insists_until(state_.site(), job_));
        }
        if (!hides_nodes(state_.site())) tell_of_nodes(story);
        for (const LicenceNeed need : shape_.licences) tell_of_licence(need, story);
        if (planner_.is_stranded(shape_)) return story.say("It cannot start until an admin brings nodes back.");
        tell_of_line(story);
    }

private:
    void tell_of_nodes(const Narrative& story) const {
        const Calendar& calendar = planner_.calendar();
        std::vector<NodeIndex> unavailable;
        std::vector<NodeIndex> with_room;
        std::vector<NodeIndex> busy;
        Misfits short_of;
        for (const NodeIndex node : shape_.eligible->to_vector()) {
            const auto need = least_need(shape_, inventory_, node, calendar.unused(node));
            if (!calendar.available().contains(node))
                unavailable.push_back(node);
            else if (need)
                with_room.push_back(node);
            else
                short_of[std::to_underlying(need.error())].push_back(busy.emplace_back(node));
        }

        story.say(fmt::format("Of the {} there:", counted(std::ssize(state_.site()[shape_.partition].nodes), "node")));
        const Narrative list = story.nested();
        const auto tell_of = [&](const std::vector<NodeIndex>& nodes, std::string_view what) {
            if (!nodes.empty()) list.say(fmt::format("{}: {}", describe_nodes(inventory_, nodes), what));
        };
        for (std::string& line : describe_misfits(*state_.layout, job_.request().resources, shape_.partition))
            list.say(std::move(line));
        if (!unavailable.empty()) {
            const std::string reason = state_.shown_condition(unavailable.front()).reason;
            tell_of(unavailable, reason.empty() ? "not responding" : fmt::format("down or drained (\"{}\")", reason));
        }
        tell_of(short_of[std::to_underlying(Misfit::Cpus)], shape_.exclusive ? "in use" : "too few CPUs are free");
        tell_of(short_of[std::to_underlying(Misfit::Memory)], "too little memory is free");
        tell_of(short_of[std::to_underlying(Misfit::Gres)], "too few devices are free");
        tell_of(with_room, shape_.max_nodes > 1 ? "room now for a part of it" : "room now");

        if (place(shape_, inventory_, calendar.available(), [&](NodeIndex node) { return calendar.unused(node); }))
            return;
        if (shape_.min_tasks_per_node < shape_.max_tasks_per_node || shape_.pooled_gpus > 0)
            busy.insert(busy.end(), with_room.begin(), with_room.end());
        tell_of_holders(busy, story);
    }

    /// Those on the nodes that it is promised, if it has a promise, since it waits for just those.
    void tell_of_holders(std::vector<NodeIndex> nodes, const Narrative& story) const {
        std::ranges::sort(nodes);
        if (const Booking* const own = promise()) {
            std::vector<NodeIndex> promised;
            for (const Grant& grant : own->placement) {
                if (std::ranges::binary_search(nodes, grant.node)) promised.push_back(grant.node);
            }
            if (!promised.empty()) nodes = std::move(promised);
        }
        Holders holders;
        for (const NodeIndex node : nodes) {
            for (const JobId id : state_.layout->use(node).jobs)
                holders.emplace_back(planner_.holding(id).when.until, id);
        }
        if (holders.empty()) return;
        story.say("These jobs are in its way:");
        name_holders(std::move(holders), story.nested(), [](const Job& holder) {
            std::vector<Gres> gres;
            for (const GresUse& use : holder.run->shares.front().gres) gres.push_back(use.gres);
            const Tres& held = holder.run->held;
            return fmt::format("{} on {}", describe_amounts(held.cpus, held.memory, held.nodes == 1 ? gres : held.gres),
                               holder.run->node_list);
        });
    }

    void tell_of_licence(LicenceNeed need, const Narrative& story) const {
        const std::int64_t unused =
            planner_.calendar().free_licences(need.licence, shape_.fence, {state_.now, state_.now + 1s});
        if (unused >= need.count) return;
        const Licence& licence = state_.site().licences[need.licence];
        story.say(fmt::format(
            "It needs {} of the {} licences of {}, and {} free:", need.count, licence.count, licence.name,
            unused <= 0 ? "none is" : fmt::format("only {}", unused == 1 ? "1 is" : fmt::format("{} are", unused))));
        const auto held_by = [&](JobId id) {
            const std::vector<LicenceNeed>& held = planner_.holding(id).licences;
            const auto same = std::ranges::find(held, need.licence, &LicenceNeed::licence);
            return same == held.end() ? 0 : same->count;
        };
        Holders holders;
        for (const JobId id : planner_.running()) {
            if (held_by(id) > 0) holders.emplace_back(planner_.holding(id).when.until, id);
        }
        name_holders(std::move(holders), story.nested(),
                     [&](const Job& holder) { return counted(held_by(holder.id), "licence"); });
    }

    template <class Describe>
    void name_holders(Holders holders, const Narrative& list, Describe describe) const {
        sort_and_unique(holders);
        std::size_t named = 0;
        for (const auto& [end, id] : holders) {
            if (named++ == most_jobs_named)
                return list.say(fmt::format("and {} more, which end later", holders.size() - most_jobs_named));
            const Job& holder = *state_.jobs.find(id);
            const std::string text = fmt::format("{} holds {}", list.name(holder), describe(holder));
            if (holder.run->preemption)
                list.say(text + ", is preempted, and leaves at the latest", end);
            else if (is_foreseeable(end))
                list.say(text + ", and ends at the latest", end);
            else
                list.say(text + ", with no time limit");
        }
    }

    void tell_of_line(const Narrative& story) const {
        std::size_t ahead = 0;
        // A payer is one user's, and asking a job for its owner would unpack it.
        std::map<const Payer*, std::pair<JobId, std::size_t>> by_payer;
        planner_.queue().walk([&](const Queue::Entry& entry) {
            if (!(entry.rank < rank_) || ahead == most_counted_ahead) return Queue::Next::Stop;
            if (entry.shape->lane != shape_.lane) return Queue::Next::Lane;
            if (planner_.block_of(entry.rank.job, entry.rank.option, state_.now)) return Queue::Next::Group;
            ++ahead;
            ++by_payer.try_emplace(entry.payer, entry.rank.job, 0).first->second.second;
            return Queue::Next::Entry;
        });
        std::map<std::string, std::size_t> by_user;
        for (const auto& [job, count] : std::views::values(by_payer))
            by_user[state_.jobs.find(job)->owner().user] += count;
        const std::string place = ahead == 0
                                      ? "it is first in line"
                                      : fmt::format("{}{} ahead of it", ahead == most_counted_ahead ? "over " : "",
                                                    ahead == 1 ? "1 job is" : fmt::format("{} jobs are", ahead));
        story.say(fmt::format("Its priority is {}, and {}{}.", current_priority(state_, job_), place,
                              state_.site().privacy.jobs ? "" : describe_owners(by_user)));
        explain_priority(state_, job_, option_, story.nested());
        tell_of_promises(story);

        tell_of_start(story);
    }

    void tell_of_start(const Narrative& story) const {
        const auto booking = planned_start(state_, job_.id, rank_.option);
        if (!booking)
            return story.say("No start can be foreseen, since the reservations leave no gap that is long enough.");
        const Time planned = booking->when.from;
        if (!is_foreseeable(planned))
            story.say("No start can be foreseen, since a job in its way has no time limit.");
        else if (promise() != nullptr)
            story.say(fmt::format("It is expected to start on {}", forecast_of(*booking, inventory_).node_list),
                      planned);
        else
            story.say("It is promised nothing yet. Around what others are, it could start", planned);

        if (const auto likely = likely_start(state_, job_.id, rank_.option); likely && likely != planned)
            story.say("If jobs run as long as their owners' earlier ones did, it is likely to start", likely);
    }

    /// The promises ahead of it that take nodes which it could use.
    void tell_of_promises(const Narrative& story) const {
        std::size_t named = 0;
        for (const Planner::Promise& other : planner_.full_plan(state_.now)) {
            if (!(other.entry.rank < rank_) || named == most_jobs_named) break;
            const auto is_usable = [&](const Grant& grant) { return shape_.eligible->contains(grant.node); };
            if (other.entry.rank.job == job_.id || std::ranges::none_of(other.booking.placement, is_usable)) continue;
            ++named;
            const Job& ahead = *state_.jobs.find(other.entry.rank.job);
            const std::string text =
                fmt::format("{} (priority {}) is promised {}", story.name(ahead), current_priority(state_, ahead),
                            forecast_of(other.booking, inventory_).node_list);
            story.nested().say(
                text, is_foreseeable(other.booking.when.from) ? std::optional{other.booking.when.from} : std::nullopt);
        }
    }

    const Booking* promise() const { return promise_to(state_, job_.id, rank_.option); }

    bool is_foreseeable(Time time) const { return berth::is_foreseeable(time, state_.now); }

    State& state_;
    const Job& job_;
    Planner& planner_;
    const Inventory& inventory_;
    const Option option_;
    const Shape& shape_;
    const Rank rank_;
};

}  // namespace

void explain_queued(State& state, const Job& job, const Narrative& story) {
    state.planner().full_plan(state.now);
    const std::span<const Option> options = state.planner().queue().find(job.id)->options;
    for (std::size_t option = 0; option < options.size(); ++option) {
        if (!options[option].shape->is_preference) OptionStory{state, job, option}.tell(story);
    }
}

}  // namespace berth
