/// berth check: what Berth would make of a configuration. It starts nothing.

#include <algorithm>
#include <cstdio>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/berth/subcommands.h"
#include "config/load.h"

namespace berth::cli {
namespace {

using config::Finding;
using config::Support;

constexpr int file_is_wrong = 1;
constexpr int needs_waiver = 3;

constexpr Synopsis synopsis{"berth check", "SLURM_CONF",
                            R"(Says what Berth would make of a slurm.conf. It reads the gres.conf, cgroup.conf,
topology.conf and berth.conf beside it too, and lists each key as honoured, not needed
or unsupported. It starts nothing. The exit status is:
  0  Berth would run this configuration
  1  a file is wrong
  3  an unsupported key guards access or a limit, and is not waived)",
                            true};

std::string describe(const Finding& finding) {
    const std::string& why = finding.judgement.why;
    switch (finding.judgement.support) {
        case Support::Honoured: return "honoured";
        case Support::NotNeeded: return fmt::format("not needed   {}", why);
        case Support::Unsupported: return fmt::format("unsupported  {} ({})", why, finding.place);
        case Support::Guard:
            return fmt::format("unsupported  {}: {} ({})", finding.waived ? "waived" : "needs a waiver", why,
                               finding.place);
    }
    return {};
}

void print_line(std::string_view text) { std::puts(printable(text).c_str()); }

/// The worst comes last, where a terminal leaves it in sight.
void print_report(CheckedSite& checked) {
    std::vector<Finding>& findings = checked.report.findings;
    std::ranges::stable_sort(findings, {}, [](const Finding& finding) { return finding.judgement.support; });
    std::size_t width = 0;
    for (const Finding& finding : findings) width = std::max(width, finding.title().size());
    for (const Finding& finding : findings)
        print_line(fmt::format("{:{}}  {}", finding.title(), width, describe(finding)));

    print_line("");
    for (const std::string& remark : checked.report.remarks) print_line(remark);
    const Site& site = checked.site;
    print_line(fmt::format("Cluster {} has {} and {}.", site.name, counted(std::ssize(site.nodes), "node"),
                           counted(std::ssize(site.partitions), "partition")));
}

Result<int> check(const Invocation& options) {
    constexpr Console console{"berth"};
    if (options.operands.size() > 1)
        return console.fail({"check takes one file", "usage: berth check SLURM_CONF"}, bad_usage);
    auto checked = check_site(options.operands.front());
    if (!checked) return console.fail(checked.error(), file_is_wrong);
    print_report(*checked);
    if (const auto guarded = check_guards(checked->report); !guarded)
        return console.fail(guarded.error(), needs_waiver);
    print_line("Berth would run it.");
    return 0;
}

}  // namespace

int run_check(Arguments arguments) { return run_subcommand<Invocation>(synopsis, {}, arguments, check); }

}  // namespace berth::cli
