#include "cli/manual/page.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "base/text.h"

namespace berth::cli {
namespace {

/// One line of plain text, in which roff finds no request or escape. What is between backquotes is bold.
std::string escaped(std::string_view text) {
    std::string out = text.starts_with('.') ? "\\&" : "";
    const bool has_pairs = std::ranges::count(text, '`') % 2 == 0;
    bool is_bold = false;
    for (const char letter : printable(text)) {
        switch (letter) {
            case '\\': out += "\\e"; break;
            case '-': out += "\\-"; break;
            case '\'': out += "\\(aq"; break;
            case '"': out += "\\(dq"; break;
            case '^': out += "\\(ha"; break;
            case '~': out += "\\(ti"; break;
            case '|': out += "|\\:"; break;  // A long list of choices may be broken.
            case '`':
                is_bold = !is_bold;
                out += !has_pairs ? "\\(ga" : is_bold ? "\\fB" : "\\fR";
                break;
            default: out += letter;
        }
    }
    return out;
}

std::string bold(std::string_view text) { return fmt::format("\\fB{}\\fR", escaped(text)); }

std::string unwrapped(std::string_view text) {
    std::string line{trim(text)};
    std::ranges::replace(line, '\n', ' ');
    return line;
}

/// The first sentence, as whatis(1) lists it.
std::string summary_of(std::string_view about) {
    const std::string line = unwrapped(about) + ' ';
    std::string sentence{trim(line.substr(0, std::min(line.find(". "), line.find(": "))))};
    std::erase(sentence, '`');
    return to_lower(sentence.substr(0, 1)) + sentence.substr(std::min<std::size_t>(1, sentence.size()));
}

/// Lines that are indented keep their layout, and the rest are filled.
std::string description(std::string_view about) {
    std::string out;
    std::string paragraph;
    std::string block;
    const auto flush = [&] {
        if (!paragraph.empty()) out += fmt::format(".PP\n{}\n", escaped(trim(std::exchange(paragraph, {}))));
        if (!block.empty()) out += fmt::format(".PP\n.nf\n{}.fi\n", std::exchange(block, {}));
    };
    for (const std::string_view line : split(about, '\n')) {
        if (line.starts_with(' ')) {
            block += escaped(line) + '\n';
            continue;
        }
        if (line.empty() || !block.empty()) flush();
        if (!line.empty()) paragraph.append(line).append(" ");
    }
    flush();
    return ".SH DESCRIPTION\n" + out;
}

std::string command_sections(std::string_view commands) {
    std::string out;
    for (const auto& [kind, text, about] : read_help_lines(commands)) {
        switch (kind) {
            case HelpLine::Kind::Heading:
                out += out.empty() ? fmt::format(".SH \"{}\"\n", escaped(to_upper(text)))
                                   : fmt::format(".SS \"{}\"\n", escaped(text));
                break;
            case HelpLine::Kind::Item:
                // A tag has to fit on one line, so a form without words of its own hangs instead.
                out += about.empty() ? fmt::format(".HP\n{}\n", bold(text))
                                     : fmt::format(".TP\n{}\n{}\n", bold(text), escaped(about));
                break;
            case HelpLine::Kind::Continuation: out += escaped(text) + '\n'; break;
            case HelpLine::Kind::Text: out += fmt::format(".PP\n{}\n", escaped(text)); break;
        }
    }
    return out;
}

std::string option_entry(const OptionGuide& option) {
    std::vector<std::string> spellings;
    if (option.letter != 0) spellings.push_back(bold(std::string{'-', option.letter}));
    for (const std::string_view name : option.names) spellings.push_back(bold(fmt::format("--{}", name)));
    std::string value = option.value.empty() ? "" : fmt::format("=\\fI{}\\fR", escaped(option.value));
    if (option.is_value_optional) value = '[' + value + ']';
    return fmt::format(".TP\n{}{}\n{}\n", join(spellings, ", "), value, escaped(option.help));
}

std::string option_sections(const Guide& guide) {
    using enum OptionGuide::Effect;
    constexpr std::array headings{"OPTIONS", "OPTIONS WITHOUT EFFECT", "OPTIONS THAT ARE REFUSED"};
    std::string out;
    for (const OptionGuide::Effect effect : {Honoured, None, Refused}) {
        std::string entries;
        for (const OptionGuide& option : guide.options) {
            if (option.effect == effect && !option.help.empty()) entries += option_entry(option);
        }
        if (!entries.empty()) out += fmt::format(".SH {}\n{}", headings.at(std::to_underlying(effect)), entries);
    }
    return out;
}

std::string environment(const Guide& guide) {
    std::string out = fmt::format(
        ".SH ENVIRONMENT\n.TP\n{}\nthe folder of the cluster; unset, it is your own or else that of the system\n",
        bold("BERTH_STATE_DIR"));
    for (const OptionGuide& option : guide.options) {
        if (option.variables.empty() || option.effect == OptionGuide::Effect::Refused) continue;
        out += fmt::format(".TP\n{}\nas {}\n", bold(join(option.variables, ", ")),
                           bold(fmt::format("--{}", option.names.front())));
    }
    return out;
}

std::string see_also(const Guide& guide) {
    std::vector<std::string> pages;
    if (guide.command == "berth") {
        for (const Command& each : subcommand_table())
            pages.push_back(bold(fmt::format("berth-{}", each.name)) + "(1)");
        for (const Command& each : command_table()) pages.push_back(bold(each.name) + "(1)");
    } else {
        pages.push_back(bold("berth") + "(1)");
    }
    return fmt::format(".SH SEE ALSO\n{}\n.PP\nThe tutorial and the guides are installed in share/doc/berth/docs.\n",
                       join(pages, ",\n"));
}

/// "sbatch", or "berth-up" for `berth up`.
std::string page_name(std::string_view command) {
    std::string name{command};
    std::ranges::replace(name, ' ', '-');
    return name;
}

}  // namespace

std::string manual_page(const Guide& guide) {
    const std::string name = page_name(guide.command);
    // Without a date, so that every build makes the same bytes.
    std::string out = fmt::format(".TH {} 1 \"\" \"Berth " BERTH_VERSION "\" \"Berth Manual\"\n.nh\n.ad l\n",
                                  escaped(to_upper(name)));
    out += fmt::format(".SH NAME\n{} \\- {}\n.SH SYNOPSIS\n", escaped(name), escaped(summary_of(guide.about)));
    for (const std::string& usage : guide.usages)
        out += fmt::format(".PP\n{} {}\n", bold(guide.command), escaped(trim("[OPTION]... " + usage)));
    return out + description(guide.about) + command_sections(guide.commands) + option_sections(guide) +
           environment(guide) + see_also(guide);
}

}  // namespace berth::cli
