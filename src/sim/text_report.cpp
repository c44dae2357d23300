#include "sim/text_report.h"

#include <fmt/core.h>

#include "base/text.h"
#include "sim/tables.h"

namespace berth::sim {
namespace {

std::string paragraph(Table table) {
    if (table.empty()) return "";
    const std::string alignments = '<' + std::string(table.front().size() - 1, '>');
    table.emplace(table.begin() + 1);
    return '\n' + format_columns(alignments, table);
}

}  // namespace

std::string text_report(const Study& study, std::size_t most_accounts) {
    std::string text = fmt::format("Replay of {}\n", printable(study.trace.name));
    text += paragraph(summary_table(study));
    text += paragraph(account_table(study, most_accounts));
    if (const std::size_t all = study.trace.accounts.size(); all > most_accounts)
        text += fmt::format("and {} more; to see them all, add `| less`\n", all - most_accounts);
    text += paragraph(dropped_table(study));
    const std::vector<std::string> notes = footnotes(study);
    if (!notes.empty()) text += '\n';
    for (const std::string& note : notes) text += fmt::format("Note: {}\n", printable(note));
    return text;
}

}  // namespace berth::sim
