#include "sim/html_report.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/path.h"
#include "sim/figures.h"
#include "sim/markup.h"
#include "sim/plots.h"
#include "sim/tables.h"

namespace berth::sim {
namespace {

/// The curves' colours stay apart for the common kinds of colour blindness, on light and on dark.
constexpr std::string_view style = R"(
:root { color-scheme: light dark; --page: #f4f5f7; --card: #fff; --ink: #1b2330; --faint: #5c6675; --line: #e1e4ea; }
@media (prefers-color-scheme: dark) {
  :root { --page: #12161c; --card: #1b212a; --ink: #e6e9ee; --faint: #9aa4b2; --line: #303946; }
}
.c0 { color: #1f7fd1; } .c1 { color: #e06c00; } .c2 { color: #009e73; } .c3 { color: #cc62a5; }
.c4 { color: #8a8f99; } .c5 { color: #c9a400; } .c6 { color: #56b4e9; } .c7 { color: #8f6be0; }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.45 system-ui, sans-serif; }
main { display: grid; grid-template-columns: 1fr 1fr; gap: 20px; max-width: 1080px; margin: auto; padding: 32px 20px; }
header, section, footer, .full { grid-column: 1 / -1; }
section, figure { min-width: 0; margin: 0; padding: 18px 20px; background: var(--card); border: 1px solid var(--line);
                  border-radius: 10px; break-inside: avoid; }
@media (max-width: 760px) { figure { grid-column: 1 / -1; overflow-x: auto; } .full svg { min-width: 680px; } }
h1 { margin: 0; font-size: 24px; overflow-wrap: anywhere; }
h2 { margin: 0; font-size: 17px; }
p { margin: 2px 0 10px; color: var(--faint); overflow-wrap: anywhere; }
header p, footer p { margin-bottom: 0; }
.scroll { max-height: 560px; overflow: auto; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 6px 12px; border-bottom: 1px solid var(--line); text-align: right; }
td { white-space: nowrap; }
tbody tr:last-child > * { border-bottom: 0; }
thead th { position: sticky; top: 0; background: var(--card); }
tr > :first-child { padding-left: 0; text-align: left; }
tbody th { font-weight: 400; }
svg { display: block; width: 100%; }
text { fill: var(--faint); font-size: 12px; }
.grid { stroke: var(--line); } .axis { stroke: var(--faint); }
polyline { fill: none; stroke: currentColor; stroke-width: 1.8; stroke-linejoin: round; }
g:hover polyline { stroke-width: 3.5; }
circle { fill: currentColor; }
.bars { display: grid; grid-template-columns: fit-content(30%) 1fr; gap: 6px 14px; margin: 0; font-size: 13px; }
.bars dt { overflow: hidden; text-overflow: ellipsis; }
.bars dd { display: flex; gap: 8px; margin: 0; }
.bars i { background: var(--faint); border-radius: 3px; }
.legend { display: flex; flex-wrap: wrap; gap: 2px 18px; justify-content: center; margin: 6px 0 0; padding: 0;
          list-style: none; font-size: 13px; }
.legend i { display: inline-block; width: 16px; margin-right: 6px; border-top: 3px solid; vertical-align: middle; }
)";

std::string section(std::string_view title, std::string_view caption, const Table& table) {
    if (table.empty()) return "";
    std::string markup =
        fmt::format(R"(<section><h2>{}</h2><p>{}</p><div class="scroll"><table><thead><tr>)", title, caption);
    for (const std::string& cell : table.front()) markup += fmt::format(R"(<th scope="col">{}</th>)", escaped(cell));
    markup += "</tr></thead><tbody>\n";
    for (const Cells& row : std::span{table}.subspan(1)) {
        markup += fmt::format(R"(<tr><th scope="row">{}</th>)", escaped(row.front()));
        for (const std::string& cell : std::span{row}.subspan(1)) markup += fmt::format("<td>{}</td>", escaped(cell));
        markup += "</tr>\n";
    }
    return markup + "</tbody></table></div></section>\n";
}

std::string share_bars(const Study& study) {
    constexpr std::size_t most_bars = 10;
    constexpr double longest_percent = 85;  // Leaves room for the figure.
    const Trial& trial = study.trials.front();
    const auto share_of = [&](std::size_t place) { return trial.metrics.share_of(trial.metrics.accounts[place]); };
    std::vector<std::size_t> places = accounts_by_use(study);
    places.resize(std::min(places.size(), most_bars));
    const double largest = share_of(std::ranges::max(places, {}, share_of));
    if (places.size() < 2 || largest == 0) return "";

    std::string bars;
    for (const std::size_t place : places) {
        bars +=
            fmt::format("<dt>{}</dt><dd><i style=\"width:{:.1f}%\"></i>{}</dd>\n", escaped(account_name(study, place)),
                        share_of(place) / largest * longest_percent, format_share(share_of(place)));
    }
    return fmt::format(
        R"(<figure class="full"><figcaption><h2>Who used most</h2><p>Shares of the processor time, under {}.</p>)"
        "</figcaption><dl class=\"bars\">{}</dl></figure>\n",
        escaped(trial.label), bars);
}

std::string header(const Study& study) {
    const Trace& trace = study.trace;
    return fmt::format("<header><h1>Replay of {}</h1><p>{} job{} of {}, submitted over {}.</p></header>\n",
                       escaped(base_name(trace.name)), format_count(trace.jobs.size()),
                       trace.jobs.size() == 1 ? "" : "s", counted(std::ssize(trace.users), "user"),
                       format_length(trace.jobs.back().submitted - trace.jobs.front().submitted));
}

}  // namespace

std::string html_report(const Study& study) {
    std::string body = header(study);
    body += section("Summary",
                    "A job's bounded slowdown is (wait + run) / max(run, 10 s), and at least 1. Utilization is taken "
                    "from the first submission to the last end.",
                    summary_table(study));
    for (const Plot& plot : plots_of(study)) body += draw(plot);
    body += share_bars(study);
    body += section("Accounts", "Each one's share of all the processor time that was used.",
                    account_table(study, study.trace.accounts.size()));
    body += section("Left out", "These jobs count in none of the figures above.", dropped_table(study));
    body += "<footer>";
    for (const std::string& note : footnotes(study)) body += fmt::format("<p>Note: {}</p>\n", escaped(note));
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Replay of {}</title>
<style>{}</style>
</head>
<body><main>
{}<p>Made by berth sim, Berth {}.</p></footer>
</main></body>
</html>
)",
                       escaped(study.trace.name), style, body, BERTH_VERSION);
}

}  // namespace berth::sim
