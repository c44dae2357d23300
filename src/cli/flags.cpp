#include "cli/flags.h"

#include <getopt.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <deque>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/console.h"
#include "cli/manual/guide.h"
#include "cli/terminal.h"

namespace berth::cli {
namespace {

/// What `getopt_long` returns for a long option. Its row is counted from `first_row_code`.
constexpr int help_code = 256;
constexpr int first_row_code = 257;

std::string_view main_name(const FlagText& flag) { return flag.names.substr(0, flag.names.find('|')); }

int argument_kind(const FlagText& flag) {
    if (flag.value.empty()) return no_argument;
    return flag.value.starts_with('[') ? optional_argument : required_argument;
}

/// The table in the two forms that `getopt_long` takes.
struct GetoptTable {
    std::string letters = "V";
    std::deque<std::string> names;
    std::vector<option> options{{"help", no_argument, nullptr, help_code},
                                {"usage", no_argument, nullptr, help_code},
                                {"version", no_argument, nullptr, 'V'}};

    GetoptTable(const Synopsis& synopsis, std::span<const FlagRow> rows) {
        if (synopsis.h_is_help) letters += 'h';
        for (int code = first_row_code; const FlagRow& row : rows) {
            const int kind = argument_kind(*row.text);
            if (row.text->letter != 0) letters += row.text->letter + std::string(kind, ':');
            for (const std::string_view name : split(row.text->names, '|'))
                options.push_back({names.emplace_back(name).c_str(), kind, nullptr, code});
            ++code;
        }
        options.push_back({});
    }
};

void print_help(const Synopsis& synopsis, std::span<const FlagRow> rows) {
    print(fmt::format("Usage: {}\n{}\n\n", trim(fmt::format("{} [OPTIONS] {}", synopsis.command, synopsis.operands)),
                      synopsis.about));
    for (const auto& [flag, is_refused] : rows) {
        if (is_refused) continue;
        std::string names = flag->letter != 0 ? fmt::format("-{}, ", flag->letter) : "    ";
        names += fmt::format("--{}{}{}", main_name(*flag), flag->value.empty() ? "" : "=", flag->value);
        print(fmt::format("  {:<29} {}{}\n", names, flag->help,
                          flag->variable ? fmt::format(" [{}]", flag->variable) : ""));
    }
    print(fmt::format("  {:<29} print the version\n", "-V, --version"));
}

OptionGuide guide_to(const FlagRow& row) {
    constexpr std::string_view no_effect_lead = "no effect: ";
    const FlagText& flag = *row.text;
    OptionGuide option{split(flag.names, '|'), flag.letter, flag.value, flag.value.starts_with('['), flag.help};
    if (option.is_value_optional) option.value = flag.value.substr(1, flag.value.size() - 2);
    if (flag.variable != nullptr) option.variables.emplace_back(flag.variable);
    if (row.is_refused) option.effect = OptionGuide::Effect::Refused;
    if (flag.help.starts_with(no_effect_lead)) {
        option.effect = OptionGuide::Effect::None;
        option.help.remove_prefix(no_effect_lead.size());
    }
    return option;
}

Guide guide_to(const Synopsis& synopsis, std::span<const FlagRow> rows) {
    Guide guide{synopsis.command, {std::string{synopsis.operands}}, synopsis.about};
    if (synopsis.commands != nullptr) guide.commands = synopsis.commands();
    for (const FlagRow& row : rows) guide.options.push_back(guide_to(row));
    guide.options.push_back({.names = {"help"}, .letter = synopsis.h_is_help ? 'h' : '\0', .help = "print a summary"});
    guide.options.push_back({.names = {"version"}, .letter = 'V', .help = "print the version"});
    return guide;
}

std::vector<GivenFlag> flags_from_environment(std::span<const FlagRow> rows, std::span<const GivenFlag> given) {
    std::vector<GivenFlag> flags;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        const FlagText& flag = *rows[row].text;
        const char* const value = flag.variable ? std::getenv(flag.variable) : nullptr;
        if (value == nullptr || std::ranges::find(given, row, &GivenFlag::row) != given.end()) continue;
        const bool is_off = equals_ignoring_case(value, "false") || equals_ignoring_case(value, "f");
        if (flag.value.empty() ? !is_off : *value != '\0') flags.push_back({row, value});
    }
    return flags;
}

}  // namespace

Result<std::vector<GivenFlag>> read_flags(const Synopsis& synopsis, std::span<const FlagRow> rows, Arguments arguments,
                                          Invocation& invocation) {
    if (is_guide_query(arguments)) {
        answer_guide_query(guide_to(synopsis, rows), arguments);
        invocation.is_answered = true;
        return {};
    }
    const GetoptTable table{synopsis, rows};
    const int count = static_cast<int>(arguments.size());
    std::vector<GivenFlag> given;
    optind = 0;
    for (int code = 0;
         (code = ::getopt_long(count, arguments.data(), table.letters.c_str(), table.options.data(), nullptr)) != -1;) {
        if (code == '?') return fail(fmt::format("Try \"{} --help\" for more information", synopsis.command));
        if (code == 'V' || code == help_code || (code == 'h' && synopsis.h_is_help)) {
            code == 'V' ? print_version() : print_help(synopsis, rows);
            invocation.is_answered = true;
            return {};
        }
        const auto has_letter = [&](const FlagRow& row) { return row.text->letter == code; };
        const std::size_t row =
            code >= first_row_code ? code - first_row_code : std::ranges::find_if(rows, has_letter) - rows.begin();
        given.push_back({row, optarg ? optarg : ""});
    }
    invocation.operands.assign(arguments.begin() + optind, arguments.end());

    const std::vector<GivenFlag> inherited = flags_from_environment(rows, given);
    given.insert(given.begin(), inherited.begin(), inherited.end());
    for (const GivenFlag& flag : given) {
        const auto& [text, is_refused] = rows[flag.row];
        if (is_refused) {
            return fail(fmt::format("{}: error: --{} is not supported", synopsis.command, main_name(*text)),
                        std::string{text->help});
        }
    }
    return given;
}

std::vector<std::string> filter_items(std::string_view text) {
    std::vector<std::string> items = split_list(text);
    if (items.empty()) items.emplace_back();
    return items;
}

}  // namespace berth::cli
