#include "api/job_filter.h"

#include <algorithm>
#include <functional>

#include "api/convert.h"
#include "base/text.h"
#include "syntax/gres.h"

namespace berth {
namespace {

std::uint64_t bit_of(std::uint32_t state) { return std::uint64_t{1} << std::min(state, 63U); }

template <class Set>
bool allows(const Set& allowed, std::string_view name) {
    return allowed.empty() || allowed.contains(name);
}

template <class Set, class Items, class Name>
bool allows_any(const Set& allowed, const Items& items, Name name) {
    return std::ranges::any_of(items, [&](const auto& item) { return allowed.contains(std::invoke(name, item)); });
}

}  // namespace

JobFilter::JobFilter(const proto::JobFilter& message, Sight sight)
    : sight_{std::move(sight)},
      users_{message.users().begin(), message.users().end()},
      groups_{message.groups().begin(), message.groups().end()},
      partitions_{message.partitions().begin(), message.partitions().end()},
      names_{message.names().begin(), message.names().end()},
      nodes_{message.nodes().begin(), message.nodes().end()},
      licences_{message.licences().begin(), message.licences().end()},
      wckeys_{message.wckeys().begin(), message.wckeys().end()},
      reservations_{message.reservations().begin(), message.reservations().end()} {
    for (const std::string& account : message.accounts()) accounts_.insert(to_lower(account));
    for (const std::string& qos : message.qos()) qos_.insert(to_lower(qos));
    for (const std::uint32_t state : message.states()) states_ |= bit_of(state);
    for (const proto::JobRef& each : message.jobs()) {
        const auto ref = decoded<JobRef>(each);
        const auto [place, is_new] = refs_.try_emplace(ref.id, ref.id, ref.tasks);
        std::optional<IndexSet>& tasks = place->second.tasks;
        if (!is_new) tasks = tasks && ref.tasks ? std::optional{*tasks | *ref.tasks} : std::nullopt;
    }
}

std::vector<JobRef> JobFilter::refs() const {
    std::vector<JobRef> refs;
    refs.reserve(refs_.size());
    for (const auto& [id, ref] : refs_) refs.push_back(ref);
    return refs;
}

bool JobFilter::names_an_ending() const { return states_ >= bit_of(std::to_underlying(JobState::Completed)); }

bool JobFilter::passes_user(Uid uid, const std::string& name) const {
    return allows(users_, name) || users_.contains(std::to_string(std::to_underlying(uid)));
}

bool JobFilter::passes_state(JobState state) const {
    return states_ == 0 || (states_ & bit_of(std::to_underlying(state))) != 0;
}

bool JobFilter::is_named(const Job& job) const {
    return refs_.empty() || std::ranges::any_of(std::array{job.id, job.submission()}, [&](JobId id) {
               const auto ref = refs_.find(id);
               return ref != refs_.end() && names(ref->second, job);
           });
}

bool JobFilter::passes_but_for_state(const Job& job) const {
    if (!sight_.sees(job) || !is_named(job)) return false;
    if (!nodes_.empty() && !(job.run && allows_any(nodes_, job.run->shares, &NodeShare::node))) return false;
    // Unpacking a job's spec costs more than listing it.
    const auto in_spec = {&users_, &groups_,   &accounts_, &partitions_,  &names_,
                          &qos_,   &licences_, &wckeys_,   &reservations_};
    if (std::ranges::all_of(in_spec, [](const Names* names) { return names->empty(); })) return true;

    const JobRequest& request = job.request();
    const Identity& owner = job.owner();
    if (!passes_user(owner.uid, owner.user)) return false;
    if (!allows(groups_, owner.group) && !groups_.contains(std::to_string(std::to_underlying(owner.gid)))) return false;
    if (!partitions_.empty() && !allows_any(partitions_, split(job.partitions(), ','), std::identity{})) return false;
    if (!licences_.empty()) {
        const auto held = parse_licences(request.resources.licences);
        if (!held || !allows_any(licences_, *held, &Licence::name)) return false;
    }
    return allows(accounts_, request.account) && allows(names_, request.name) && allows(qos_, request.qos) &&
           allows(wckeys_, request.wckey) && allows(reservations_, job.reservation());
}

IndexSet JobFilter::tasks_of(const Job& range) const {
    const auto ref = refs_.find(range.submission());
    if (ref == refs_.end() || !ref->second.tasks) return range.array->range;
    return range.array->range & *ref->second.tasks;
}

}  // namespace berth
