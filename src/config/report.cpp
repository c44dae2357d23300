#include "config/report.h"

#include <algorithm>

#include <fmt/core.h>

namespace berth::config {

std::string Finding::title() const { return scope.empty() ? std::string{key} : fmt::format("{} {}", scope, key); }

void Report::add(Finding finding) {
    const auto known = std::ranges::find_if(
        findings, [&](const Finding& other) { return other.key == finding.key && other.scope == finding.scope; });
    if (known == findings.end()) {
        findings.push_back(std::move(finding));
    } else if (finding.judgement.support > known->judgement.support) {
        *known = std::move(finding);
    }
}

const std::string& Report::place_of(std::string_view key) const {
    return std::ranges::find(findings, key, &Finding::key)->place;
}

}  // namespace berth::config
