#include "request/scan.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "syntax/pasted_text.h"

namespace berth {
namespace {

using Kind = JobOption::Argument::Kind;

/// getopt_long's code for a long option is its row, plus this to keep it clear of the letters.
constexpr int first_long_code = 256;

bool turns_flag_on(std::string_view value) {
    return value.empty() || equals_ignoring_case(value, "yes") || parse_number<int>(value).value_or(0) != 0;
}

/// The rules that tie options together know each by one name.
const JobOption* present_spelling(const JobOption* option) {
    while (option->help.empty()) --option;
    return option;
}

}  // namespace

std::string variable_for(JobCommand command, std::string_view item) {
    if (item.starts_with('+')) return std::string{item.substr(1)};
    if (item.starts_with('*'))
        return (command == Sbatch ? "SBATCH" : command == Salloc ? "SALLOC" : "SLURM") + std::string{item.substr(1)};
    const JobCommand reader = item.starts_with("SBATCH_") ? Sbatch : item.starts_with("SALLOC_") ? Salloc : Srun;
    return std::string{reader == command ? item : ""};
}

std::optional<std::string_view> find_variable(Environment environment, std::string_view name) {
    for (const std::string_view entry : environment) {
        if (entry.starts_with(name) && entry.substr(name.size()).starts_with('=')) return entry.substr(name.size() + 1);
    }
    return std::nullopt;
}

OptionScanner::OptionScanner(JobCommand command) : command_{command}, letters_{"+:"} {
    const auto table = job_option_table();
    names_.reserve(table.size() + 1);
    for (const JobOption& option : table) {
        if ((option.commands & command) == 0) continue;
        const Kind kind = option.argument.kind;
        const int argument = kind == Kind::None       ? no_argument
                             : kind == Kind::Optional ? optional_argument
                                                      : required_argument;
        names_.push_back({option.name, argument, nullptr, first_long_code + static_cast<int>(&option - table.data())});
        if (option.letter == 0) continue;
        letters_ += option.letter;
        letters_ += kind == Kind::None ? "" : kind == Kind::Optional ? "::" : ":";
    }
    names_.emplace_back();
}

Parsed<std::span<std::string>> OptionScanner::scan(std::span<std::string> words, Source source,
                                                   const std::string& origin, std::vector<OptionUse>& uses) const {
    std::string program;
    std::vector<char*> pointers{program.data()};
    for (std::string& word : words) pointers.push_back(word.data());
    const int count = static_cast<int>(pointers.size());
    pointers.push_back(nullptr);

    ::optind = 0;  // Starts afresh.
    ::opterr = 0;
    for (int word = 1;; word = ::optind) {
        const int code = ::getopt_long(count, pointers.data(), letters_.c_str(), names_.data(), nullptr);
        if (code == -1) return words.subspan(::optind - 1);
        if (code == '?' || code == ':')
            return located({complaint(code, pointers[word]), Rejection::Form::Usage}, origin);
        uses.push_back({present_spelling(&row(code)), ::optarg != nullptr ? ::optarg : "", source, origin});
    }
}

void OptionScanner::scan(Environment environment, std::vector<OptionUse>& uses) const {
    std::vector<const char*> candidates;
    for (const char* const entry : environment) {
        if (entry[0] == 'S') candidates.push_back(entry);
    }
    for (const JobOption& option : job_option_table()) {
        if ((option.commands & command_) == 0) continue;
        for (const std::string_view item : split(option.variables, ',')) {
            const std::string name = variable_for(command_, item);
            const auto value = find_variable(candidates, name);
            const bool is_flag = option.argument.kind == Kind::None;
            if (!value || (is_flag && !turns_flag_on(*value))) continue;
            uses.push_back({&option, std::string{is_flag ? "" : *value}, Source::Environment, name});
        }
    }
}

const JobOption& OptionScanner::row(int code) const {
    const auto table = job_option_table();
    if (code >= first_long_code) return table[code - first_long_code];
    return *std::ranges::find_if(
        table, [&](const JobOption& option) { return option.letter == code && (option.commands & command_) != 0; });
}

/// In the words that getopt_long would print, which are the ones that Slurm's users know.
Error OptionScanner::complaint(int code, std::string_view word) const {
    if (!word.starts_with("--")) {
        return {fmt::format("{} -- '{}'", code == ':' ? "option requires an argument" : "invalid option",
                            static_cast<char>(::optopt))};
    }
    if (::optopt != 0) {
        return {fmt::format("option '--{}' {} an argument", row(::optopt).name,
                            code == ':' ? "requires" : "doesn't allow")};
    }
    const std::string_view typed = word.substr(2, word.find('=') - 2);
    std::vector<std::string> names;
    std::string possibilities;
    for (const ::option& option : std::span{names_}.first(names_.size() - 1)) {
        if (names.emplace_back(option.name).starts_with(typed)) possibilities += fmt::format(" '--{}'", option.name);
    }
    if (!possibilities.empty()) return {fmt::format("option '{}' is ambiguous; possibilities:{}", word, possibilities)};
    const auto meant = nearest(typed, names);
    return {fmt::format("unrecognized option '{}'", word), meant ? fmt::format("did you mean --{}?", *meant) : ""};
}

bool starts_long_option(std::string_view name) {
    return std::ranges::any_of(job_option_table(), [&](const JobOption& option) {
        return (option.commands & Sbatch) != 0 && std::string_view{option.name}.starts_with(name);
    });
}

bool has_option(std::span<const OptionUse> uses, std::string_view name) {
    return std::ranges::any_of(uses, [&](const OptionUse& use) { return use.option->name == name; });
}

JobOptions initial_options(JobCommand command, std::span<const OptionUse> typed, Time now) {
    return {.command = command,
            .now = now,
            .help = has_option(typed, "help"),
            .usage = has_option(typed, "usage"),
            .version = has_option(typed, "version")};
}

Parsed<> apply_options(std::span<const OptionUse> uses, JobOptions& options) {
    for (OptionUse use : uses) {
        if (use.option->argument.kind != Kind::FreeText) use.text = plain_punctuation(use.text);
        if (auto read = use.option->read(use, options); !read) return located(std::move(read.error()), use.origin);
        options.given[use.option->name] = {std::move(use.text), use.source};
    }
    return {};
}

std::unexpected<Rejection> located(Rejection rejection, std::string_view origin) {
    Error& error = rejection.error;
    if (!origin.empty()) error.hint = fmt::format("{}: {}", origin, error.cause());
    return std::unexpected{std::move(rejection)};
}

}  // namespace berth
