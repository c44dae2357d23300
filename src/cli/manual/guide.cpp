#include "cli/manual/guide.h"

#include "base/text.h"
#include "cli/manual/completion.h"
#include "cli/manual/live_names.h"
#include "cli/manual/page.h"
#include "cli/terminal.h"

namespace berth::cli {

std::vector<HelpLine> read_help_lines(std::string_view text) {
    using enum HelpLine::Kind;
    std::vector<HelpLine> lines;
    for (const std::string_view whole : split(text, '\n')) {
        const std::string_view line = trim(whole);
        if (line.empty()) continue;
        if (whole.starts_with("   ")) {
            lines.push_back({Continuation, line});
        } else if (whole.starts_with("  ")) {
            const std::size_t gap = std::min(line.find("  "), line.size());
            lines.push_back({Item, line.substr(0, gap), trim(line.substr(gap))});
        } else if (line.ends_with(':')) {
            lines.push_back({Heading, line.substr(0, line.size() - 1)});
        } else {
            lines.push_back({Text, line});
        }
    }
    return lines;
}

void answer_guide_query(const Guide& guide, Arguments arguments) {
    if (arguments[1] == manual_query) return print(manual_page(guide));
    print(format_for_bash(complete(guide, arguments[2], live_names), arguments[3]));
}

}  // namespace berth::cli
