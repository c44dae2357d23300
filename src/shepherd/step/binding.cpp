#include "shepherd/step/binding.h"

#include <fmt/core.h>

#include "shepherd/assignment.h"

namespace berth {
namespace {

using Kind = proto::Binding;

/// `count` members from the one at `first`, going round if there are too few.
IndexSet slice(const IndexSet& set, std::uint64_t first, std::uint32_t count) {
    const std::vector<std::uint32_t> members = set.to_vector();
    IndexSet part;
    for (std::size_t next = 0; next < std::min<std::size_t>(count, members.size()); ++next)
        part.insert(members[(first + next) % members.size()]);
    return part;
}

/// The members of `all` that are in one unit with any of `some`. A unit is `width` consecutive numbers.
IndexSet widen(const IndexSet& some, const IndexSet& all, std::uint32_t width) {
    IndexSet units;
    for (const std::uint32_t member : some.to_vector())
        units = units | IndexSet{{member / width * width, member / width * width + width - 1}};
    return units & all;
}

Result<IndexSet> listed_set(const proto::Binding& binding, std::uint32_t local) {
    if (binding.sets().empty()) return fail("the binding lists nothing");
    return IndexSet::parse(binding.sets(static_cast<int>(local % binding.sets_size())));
}

}  // namespace

Result<IndexSet> cpus_for_task(const proto::Binding& binding, const StepShare& share, std::uint32_t cpus_per_task,
                               std::uint32_t local, const proto::Fittings& fittings, bool binds_by_default) {
    const IndexSet whole = real_cpus(share.cpus, fittings);
    const IndexSet own = slice(share.cpus, std::uint64_t{local} * cpus_per_task, cpus_per_task);
    const std::uint32_t core = std::max(1U, fittings.threads_per_core());
    const std::uint32_t socket = core * std::max(1U, fittings.cores_per_socket());
    switch (binding.kind()) {
        case Kind::THREADS: return real_cpus(own, fittings);
        case Kind::CORES: {
            // While there are cores enough, no two tasks share one.
            const std::uint32_t rounded = (cpus_per_task + core - 1) / core * core;
            const bool has_room = std::uint64_t{rounded} * share.ranks.size() <= share.cpus.size();
            const IndexSet some = has_room ? slice(share.cpus, std::uint64_t{local} * rounded, rounded) : own;
            return real_cpus(widen(some, share.cpus, core), fittings);
        }
        case Kind::SOCKETS: return real_cpus(widen(own, share.cpus, socket), fittings);
        case Kind::LISTED: {
            IndexSet listed = BERTH_TRY(listed_set(binding, local));
            if (!listed.empty() && (listed - whole).empty()) return listed;
            return fail("CPU binding outside of job step allocation, allocated CPUs are: " + mask_of(whole));
        }
        case Kind::DEFAULT:
            if (!binds_by_default) return IndexSet{};
            // Tasks that do not use up the step's CPUs may be launchers, which know better.
            return std::uint64_t{cpus_per_task} * share.ranks.size() == share.cpus.size() ? real_cpus(own, fittings)
                                                                                          : whole;
        default: return IndexSet{};
    }
}

Result<IndexSet> gpus_for_task(const proto::Binding& binding, const IndexSet& gpus, std::uint32_t local) {
    const std::uint32_t count = std::max(1U, binding.count());
    switch (binding.kind()) {
        case Kind::PER_TASK: return slice(gpus, std::uint64_t{local} * count, count);
        case Kind::SINGLE: return slice(gpus, local / count, 1);
        case Kind::LISTED: {
            IndexSet chosen;
            for (const std::uint32_t place : BERTH_TRY(listed_set(binding, local)).to_vector()) {
                if (place >= gpus.size())
                    return fail(fmt::format("cannot bind to GPU {}: the step has {} here", place, gpus.size()));
                chosen = chosen | slice(gpus, place, 1);
            }
            return chosen;
        }
        default: return gpus;
    }
}

std::string mask_of(const IndexSet& numbers) {
    std::vector<unsigned> digits(numbers.empty() ? 1 : numbers.back() / 4 + 1);
    for (const std::uint32_t number : numbers.to_vector()) digits[number / 4] |= 1U << number % 4;
    std::string mask = "0x";
    for (std::size_t place = digits.size(); place-- > 0;) mask += "0123456789abcdef"[digits[place]];
    return mask;
}

}  // namespace berth
