#include "cli/sprio/report.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/table/layout.h"
#include "cli/table/order.h"

namespace berth::cli::sprio {
namespace {

using Factor = double PriorityFactors::*;
using Weight = std::uint32_t PriorityPolicy::*;

/// Without a job, it is the line of weights.
struct Row {
    const ClusterStatus& cluster;
    const Job* job = nullptr;
    const PriorityFactors* factors = nullptr;
};

using R = const Row&;

template <Factor factor, Weight weight>
Value normalised(R r) {
    return r.job ? Value{fmt::format("{:.7f}", r.factors->*factor)} : r.cluster.priority.*weight;
}

template <Factor factor, Weight weight>
Value weighted(R r) {
    return std::llround((r.job ? r.factors->*factor : 1) * (r.cluster.priority.*weight));
}

template <bool is_weighted>
Value tres(R r) {
    std::vector<std::string> items;
    for (const auto& [name, weight] : r.cluster.priority.tres_weights) {
        const double factor = r.job ? amount_of(r.factors->tres, name) : 1;
        if (factor == 0) continue;
        items.push_back(is_weighted || !r.job ? fmt::format("{}={:.0f}", name, factor * weight)
                                              : fmt::format("{}={:.2f}", name, factor));
    }
    return value_or(join(items, ","), r.job ? "" : "(null)");
}

template <Value (*column)(R)>
Value of_job(R r) {
    return r.job ? column(r) : Value{};
}

Value partition(R r) { return r.factors->partition; }
Value user(R r) { return r.job->owner().user; }
Value nice(R r) { return r.job->request().nice; }
Value priority(R r) { return static_cast<std::int64_t>(r.factors->priority); }

Value priority_fraction(R r) {
    return fmt::format("{:.14f}", r.factors->priority / std::numeric_limits<std::uint32_t>::max());
}

struct Field {
    FieldName name;
    Value (*value)(R);
    Factor order = nullptr;  // What it is sorted by, where that is finer than what it shows.
};

using F = PriorityFactors;
using P = PriorityPolicy;

template <Factor factor, Weight weight>
constexpr Field part(char letter, std::string_view header) {
    return {{letter, "", header}, letter >= 'a' ? normalised<factor, weight> : weighted<factor, weight>, factor};
}

constexpr auto fields = std::to_array<Field>({
    part<&F::age, &P::age_weight>('a', "AGE"),
    part<&F::age, &P::age_weight>('A', "AGE"),
    part<&F::association, &P::association_weight>('b', "ASSOC"),
    part<&F::association, &P::association_weight>('B', "ASSOC"),
    part<&F::fair_share, &P::fair_share_weight>('f', "FAIRSHARE"),
    part<&F::fair_share, &P::fair_share_weight>('F', "FAIRSHARE"),
    part<&F::size, &P::size_weight>('j', "JOBSIZE"),
    part<&F::size, &P::size_weight>('J', "JOBSIZE"),
    part<&F::partition_factor, &P::partition_weight>('p', "PARTITION"),
    part<&F::partition_factor, &P::partition_weight>('P', "PARTITION"),
    part<&F::qos, &P::qos_weight>('q', "QOS"),
    part<&F::qos, &P::qos_weight>('Q', "QOS"),
    {{'c', "", "CLUSTER"}, [](R r) -> Value { return r.cluster.name; }},
    {{'i', "", "JOBID"}, [](R r) { return r.job ? Value{r.job->id} : "Weights"; }},
    {{'N', "", "NICE"}, of_job<nice>},
    {{'r', "", "PARTITION"}, of_job<partition>},
    {{'S', "", "SITE"}, [](R r) -> Value { return r.job ? std::llround(r.factors->quickness) : 1; }},
    {{'t', "", "TRES"}, tres<false>},
    {{'T', "", "TRES"}, tres<true>},
    {{'u', "", "USER"}, of_job<user>},
    {{'y', "", "PRIORITY"}, of_job<priority_fraction>, &F::priority},
    {{'Y', "", "PRIORITY"}, of_job<priority>, &F::priority},
});

/// The short form has only the factors that have a weight.
std::string default_format(const Options& options, const PriorityPolicy& policy) {
    std::string format = options.long_form || !options.users.empty() ? "%.15i %9r %.8u" : "%.15i %9r";
    format += options.normalised ? " %10y" : " %.10Y %.10S";
    const auto add = [&](bool has_weight, std::string_view letter, int width) {
        if (!has_weight && !options.long_form) return;
        format +=
            options.normalised ? fmt::format(" %{}{}", width, to_lower(letter)) : fmt::format(" %.{}{}", width, letter);
    };
    add(policy.age_weight != 0, "A", 10);
    add(policy.association_weight != 0, "B", 10);
    add(policy.fair_share_weight != 0, "F", 10);
    add(policy.size_weight != 0, "J", 10);
    add(policy.partition_weight != 0, "P", 10);
    add(policy.qos_weight != 0, "Q", 10);
    if (!options.normalised) add(false, "N", 11);
    add(!policy.tres_weights.empty(), "T", 20);
    return format;
}

std::vector<Row> choose_rows(const Options& options, const ClusterStatus& cluster, std::span<const Job> jobs) {
    if (options.weights) return {{cluster}};
    std::vector<Row> rows;
    for (const Job& job : jobs) {
        if (!job.priorities) continue;
        for (const PriorityFactors& factors : job.priorities->by_partition) {
            if (options.partitions.empty() || std::ranges::count(options.partitions, factors.partition) > 0)
                rows.push_back({cluster, &job, &factors});
        }
    }
    return rows;
}

Result<std::vector<std::uint32_t>> sorted(const Options& options, std::span<const Row> rows) {
    constexpr double finest = 1e9;
    RowOrder order{rows.size()};
    for (const SortKey& key : parse_sort_keys(options.sort + ",i")) {
        const Field* const field = BERTH_TRY(find_sort_field<Field>("sprio", fields, key.letter, "u,-y"));
        const auto value = [&](std::size_t place) {
            const Row& row = rows[place];
            return field->order && row.job ? Value{std::llround(row.factors->*field->order * finest)}
                                           : field->value(row);
        };
        order.then_by(value, key.descending);
    }
    return order.sorted();
}

}  // namespace

std::vector<std::string> unknown_letters(const Options& options) {
    const Layout<Field> layout{Format::of_letters(options.format.value_or("")), fields};
    return {layout.unknown().begin(), layout.unknown().end()};
}

Result<std::string> render(const Options& options, const ClusterStatus& cluster, std::span<const Job> jobs) {
    const std::vector<Row> rows = choose_rows(options, cluster, jobs);
    if (rows.empty() && options.jobs) return "Unable to find jobs matching user/id(s) specified\n";
    Format format = Format::of_letters(options.format.value_or(default_format(options, cluster.priority)));
    for (Slot& slot : format.slots) slot.if_unknown.clear();
    const Layout<Field> layout{format, fields};
    const Notation notation;
    std::string out;
    if (!options.no_header) layout.append_header(out);
    Layout<Field>::Writer writer{layout, notation};
    for (const std::uint32_t place : BERTH_TRY(sorted(options, rows))) writer.append_row(out, rows[place]);
    return out;
}

}  // namespace berth::cli::sprio
