#include "syntax/dependency.h"

#include <algorithm>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "base/text.h"
#include "syntax/job_ref.h"

namespace berth {
namespace {

Result<DependencyKind> parse_kind(std::string_view text) {
    const auto* const found = std::ranges::find(dependency_kind_names, to_lower(text));
    if (found != dependency_kind_names.end()) return static_cast<DependencyKind>(found - dependency_kind_names.begin());
    const std::vector<std::string> names{dependency_kind_names.begin(), dependency_kind_names.end()};
    return fail(fmt::format("\"{}\" is not one of {}", text, join(names, ", ")));
}

/// Splits at commas and question marks, but not at those in a list of tasks.
std::vector<std::string_view> split_clauses(std::string_view text) {
    std::vector<std::string_view> clauses;
    std::size_t start = 0;
    bool in_brackets = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '[' || text[i] == ']') in_brackets = text[i] == '[';
        if (in_brackets || (text[i] != ',' && text[i] != '?')) continue;
        clauses.push_back(text.substr(start, i - start));
        start = i + 1;
    }
    clauses.push_back(text.substr(start));
    return clauses;
}

/// "12", "12_3", "12_*", "12_[1-4]" or "12+30". What scontrol shows after one, in parentheses, may stay.
Result<> add_target(std::string_view text, DependencyKind kind, std::vector<Condition>& conditions) {
    if (text.ends_with(')')) text = text.substr(0, text.rfind('('));
    Condition condition{.kind = kind};
    if (const std::size_t plus = text.find('+'); plus != text.npos) {
        const auto minutes = parse_number<std::uint32_t>(text.substr(plus + 1));
        if (!minutes) return fail(fmt::format("the delay in \"{}\" is not a number of minutes", text));
        condition.delay = std::min<Duration>(std::chrono::minutes{*minutes}, unlimited);
        text = text.substr(0, plus);
    }
    const auto ref = parse_job_ref(text);
    if (!ref || !ref->step.empty()) return fail(fmt::format("\"{}\" is not a job id", text));
    if (conditions.size() + (ref->tasks ? ref->tasks->size() : 1) > max_conditions) {
        return fail(fmt::format("a job may depend on {} others at most", max_conditions));
    }

    condition.job = ref->id;
    condition.whole_array = text.ends_with("_*");
    if (!ref->tasks) {
        conditions.push_back(condition);
        return {};
    }
    for (const std::uint32_t task : ref->tasks->to_vector()) {
        condition.task = task;
        conditions.push_back(condition);
    }
    return {};
}

Result<> add_clause(std::string_view text, std::vector<Condition>& conditions) {
    if (!text.empty() && text[0] >= '0' && text[0] <= '9')
        return add_target(text, DependencyKind::AfterAny, conditions);
    const std::size_t colon = text.find(':');
    const DependencyKind kind = BERTH_TRY(parse_kind(text.substr(0, std::min(colon, text.find('(')))));
    if (kind == DependencyKind::Singleton) {
        if (colon != text.npos) return fail("singleton takes no job id");
        conditions.push_back({.kind = kind});
        return {};
    }
    if (colon == text.npos || colon + 1 == text.size()) {
        return fail(fmt::format("\"{}\" names no job; a shell variable may be empty", text));
    }
    for (const std::string_view target : split(text.substr(colon + 1), ':'))
        BERTH_TRY(add_target(target, kind, conditions));
    return {};
}

}  // namespace

Result<Dependency> parse_dependency(std::string_view text) {
    Dependency dependency;
    if (text.empty() || text == "0") return dependency;
    dependency.any = text.contains('?');
    for (const std::string_view clause : split_clauses(text)) BERTH_TRY(add_clause(clause, dependency.conditions));

    std::set<std::tuple<DependencyKind, JobId, std::optional<std::uint32_t>, Duration>> seen;
    std::erase_if(dependency.conditions, [&](const Condition& condition) {
        return !seen.emplace(condition.kind, condition.job, condition.task, condition.delay).second;
    });
    return dependency;
}

std::string_view to_string(DependencyKind kind) { return dependency_kind_names.at(std::to_underlying(kind)); }

std::string to_string(const Dependency& dependency) {
    std::string text;
    for (const Condition& condition : dependency.conditions) {
        if (!text.empty()) text += dependency.any ? '?' : ',';
        text += to_string(condition.kind);
        if (condition.kind != DependencyKind::Singleton) text += fmt::format(":{}", condition.job);
        if (condition.task) text += fmt::format("_{}", *condition.task);
        if (condition.whole_array) text += "_*";
        if (condition.delay > 0s) text += fmt::format("+{}", condition.delay / 1min);
        text += condition.failed ? "(failed)" : "(unfulfilled)";
    }
    return text;
}

}  // namespace berth
