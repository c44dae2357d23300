#include "syntax/multi_prog.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "syntax/index_set.h"
#include "syntax/pasted_text.h"

namespace berth {
namespace {

constexpr char placeholder = '\0';
constexpr std::string_view blanks = " \t\r\f\v";

/// As in Slurm, only single quotes and backslashes protect anything.
Result<std::vector<std::string>> split_command(std::string_view text) {
    std::vector<std::string> words;
    bool is_in_word = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (blanks.contains(text[i])) {
            is_in_word = false;
            continue;
        }
        std::string& word = std::exchange(is_in_word, true) ? words.back() : words.emplace_back();
        const std::string_view pair = text.substr(i, 2);
        if (text[i] == '\'') {
            const std::size_t close = text.find('\'', i + 1);
            if (close == text.npos) return fail("", "a quote is not closed");
            word += text.substr(i + 1, close - i - 1);
            i = close;
        } else if (pair == "%t" || pair == "%o") {
            word += {placeholder, text[++i]};
        } else {
            word += text[pair.size() == 2 && pair[0] == '\\' ? ++i : i];
        }
    }
    return words;
}

bool is_continued(std::string_view line) { return (line.size() - 1 - line.find_last_not_of('\\')) % 2 == 1; }

}  // namespace

Result<MultiProg> MultiProg::parse(std::string text, std::string name) {
    MultiProg file;
    file.name_ = std::move(name);
    const auto plain = to_unix_text(std::move(text));
    if (!plain) {
        return fail(fmt::format("Configuration file {} invalid", file.name_),
                    fmt::format("{}; --multi-prog takes a text file, not the program itself", plain.error().message));
    }
    const std::vector<std::string_view> lines = split(*plain, '\n');
    for (std::size_t place = 0; place < lines.size(); ++place) {
        const std::size_t number = place + 1;
        std::string line{lines[place]};
        if (trim(line).empty() || trim(line).starts_with('#')) continue;
        while (is_continued(line) && place + 1 < lines.size()) {
            line.pop_back();
            line += lines[++place];
        }
        if (const auto added = file.add(line, number); !added) return file.invalid(number, added.error());
    }
    if (file.lines_.empty())
        return fail(fmt::format("Configuration file {} invalid", file.name_), "it names no program");
    return file;
}

Result<> MultiProg::add(std::string_view text, std::size_t number) {
    std::vector<std::string> words = BERTH_TRY(split_command(text));
    if (words.size() < 2) return fail("", "write RANKS PROGRAM [ARGUMENT]...");
    BERTH_TRY(assign(plain_punctuation(words.front())));
    words.erase(words.begin());
    lines_.push_back({number, std::move(words)});
    return {};
}

/// Gives the ranks to the line that is about to be added.
Result<> MultiProg::assign(std::string_view ranks) {
    const auto line = static_cast<std::uint32_t>(lines_.size());
    if (ranks == "*") {
        if (std::exchange(rest_, line)) return fail("", "only one line can be for *");
        return {};
    }
    const auto bad_range = [&] {
        return fail(fmt::format("Invalid task range specification ({})", ranks),
                    fmt::format("write ranks up to {} as in 0,2-5, without spaces, or *", IndexSet::limit - 1));
    };
    if (ranks.empty()) return bad_range();
    std::uint32_t offset = 0;
    for (const std::string_view item : split(ranks, ',')) {
        const std::size_t dash = item.find('-');
        const auto first = parse_number<std::uint32_t>(item.substr(0, dash));
        const auto last = dash == item.npos ? first : parse_number<std::uint32_t>(item.substr(dash + 1));
        if (!first || !last || *first > *last || *last >= IndexSet::limit) return bad_range();
        if (*last >= roles_.size()) roles_.resize(*last + 1);
        for (std::uint32_t rank = *first; rank <= *last; ++rank) {
            if (roles_[rank].line) return fail(fmt::format("Duplicate record for task {}", rank));
            roles_[rank] = {line, offset++};
        }
    }
    return {};
}

std::unexpected<Error> MultiProg::invalid(std::size_t number, const Error& cause) const {
    return fail(fmt::format("{}{}Line {} of configuration file {} invalid", cause.message,
                            cause.message.empty() ? "" : "\n", number, name_),
                cause.hint);
}

std::optional<std::uint32_t> MultiProg::tasks() const {
    return rest_ ? std::nullopt : std::optional{static_cast<std::uint32_t>(roles_.size())};
}

Result<> MultiProg::check(std::uint32_t tasks) const {
    if (roles_.size() > tasks) {
        return invalid(lines_[*roles_.back().line].number,
                       {fmt::format("Invalid task id, {} >= ntasks", roles_.size() - 1),
                        fmt::format("the step has {}; --ntasks asks for more", counted(tasks, "task"))});
    }
    const auto missing = std::ranges::find_if(roles_, [](const Role& role) { return !role.line; }) - roles_.begin();
    if (rest_ || std::cmp_equal(missing, tasks)) return {};
    return fail(fmt::format("Configuration file {} invalid, no record for task id {}", name_, missing),
                "a line for * takes the ranks that no other has");
}

std::vector<std::string> MultiProg::command(std::uint32_t rank) const {
    const Role role = rank < roles_.size() && roles_[rank].line ? roles_[rank] : Role{rest_, rank};
    std::vector<std::string> words = lines_[*role.line].words;
    for (std::string& word : words) {
        for (std::size_t at = word.find(placeholder); at != word.npos; at = word.find(placeholder, at))
            word.replace(at, 2, std::to_string(word[at + 1] == 't' ? rank : role.offset));
    }
    return words;
}

}  // namespace berth
