#include "cli/manual/completion.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "cli/manual/typed_line.h"
#include "syntax/dependency.h"

namespace berth::cli {
namespace {

using Text = std::string_view;

Text after_last(Text text, Text separators) { return text.substr(text.find_last_of(separators) + 1); }

/// A word of a usage, less what says that it is optional or repeats: "NAME" of "[NAME,...]".
Text bare(Text word) {
    word.remove_prefix(std::min(word.size(), word.find_first_not_of('[')));
    return word.substr(0, word.find_first_of("[].,"));
}

/// "show" and "WithAssoc" are to be typed as they are, and "NAME" is not.
bool is_literal(Text word) {
    return std::ranges::any_of(word, [](char letter) { return letter >= 'a' && letter <= 'z'; });
}

/// The ways of writing one operand.
using Slot = std::vector<Text>;

/// One way of calling a command: "show job|node [NAME]".
struct Form {
    std::vector<Slot> slots;
    bool repeats = false;  // Its last slot does.

    const Slot* slot_at(std::size_t place) const {
        if (place < slots.size()) return &slots[place];
        return repeats && !slots.empty() ? &slots.back() : nullptr;
    }

    /// Keywords may be shortened, and may be in the plural.
    bool allows(std::span<const std::string> operands) const {
        for (std::size_t place = 0; place < operands.size(); ++place) {
            const auto fits = [&](Text choice) {
                return !is_literal(choice) || choice.contains('=') ||
                       starts_with_ignoring_case(choice, operands[place]) ||
                       starts_with_ignoring_case(operands[place], choice);
            };
            if (const Slot* const slot = slot_at(place); slot == nullptr || std::ranges::none_of(*slot, fits))
                return false;
        }
        return true;
    }
};

/// A bar between spaces divides whole forms: "[list | show USER]".
void add_forms(Text usage, std::vector<Form>& forms) {
    const Form empty{.repeats = usage.contains("...")};
    forms.push_back(empty);
    for (const Text word : split(usage, ' ')) {
        if (word == "|") {
            forms.push_back(empty);
        } else if (!word.empty()) {
            Slot& slot = forms.back().slots.emplace_back(split(word, '|'));
            std::ranges::transform(slot, slot.begin(), bare);
        }
    }
}

std::vector<Form> forms_of(const Guide& guide) {
    std::vector<Form> forms;
    for (const HelpLine& line : read_help_lines(guide.commands)) {
        if (line.kind == HelpLine::Kind::Heading && !forms.empty()) break;
        if (line.kind == HelpLine::Kind::Item) add_forms(line.text, forms);
    }
    if (forms.empty()) add_forms(guide.usages.front(), forms);
    return forms;
}

class Completer {
public:
    Completer(const Guide& guide, const NameSource& names) : guide_{guide}, names_{names} {}

    /// The words follow the command's name, and the last is at the cursor.
    Completion run(std::span<const std::string> words) && {
        const Text last = words.back();
        for (const std::string& word : words.first(words.size() - 1)) read(word);
        if (is_redirected_ || (guide_.passes_arguments_on && !operands_.empty()))
            result_.for_shell = Topic::Files;
        else if (awaited_ != nullptr && !(awaited_->is_value_optional && last.starts_with('-')))
            offer_value(*awaited_, last);
        else if (last.starts_with('-') && !are_options_over_)
            offer_option(last);
        else
            offer_operand(last);
        std::ranges::sort(result_.endings);
        result_.endings.erase(std::ranges::unique(result_.endings).begin(), result_.endings.end());
        return std::move(result_);
    }

private:
    struct Use {
        const OptionGuide* option = nullptr;
        std::optional<Text> value;  // If it is in the same word.
    };

    /// As `getopt_long` does, it takes the start of a name if only one option has it.
    const OptionGuide* find_long(Text name) const {
        std::vector<const OptionGuide*> begun;
        for (const OptionGuide& option : guide_.options) {
            if (std::ranges::count(option.names, name) > 0) return &option;
            if (std::ranges::any_of(option.names, [&](Text each) { return each.starts_with(name); }))
                begun.push_back(&option);
        }
        return begun.size() == 1 ? begun.front() : nullptr;
    }

    /// Of a run of letters, the first that takes a value.
    Use parse_option(Text word) const {
        if (word.starts_with("--")) {
            const std::size_t equals = word.find('=');
            if (equals == Text::npos) return {find_long(word.substr(2))};
            return {find_long(word.substr(2, equals - 2)), word.substr(equals + 1)};
        }
        for (std::size_t place = 1; place < word.size(); ++place) {
            const auto option = std::ranges::find(guide_.options, word[place], &OptionGuide::letter);
            if (option == guide_.options.end() || option->value.empty()) continue;
            return {&*option, place + 1 < word.size() ? std::optional{word.substr(place + 1)} : std::nullopt};
        }
        return {};
    }

    void read(const std::string& word) {
        const OptionGuide* const awaited = std::exchange(awaited_, nullptr);
        const bool is_option = word.size() > 1 && word.starts_with('-') && !are_options_over_;
        if (std::exchange(is_redirected_, word.ends_with('>') || word == "<") || is_redirected_) return;
        if (awaited != nullptr && !(awaited->is_value_optional && is_option)) return;
        if (!is_option) return operands_.push_back(word);
        are_options_over_ = word == "--";
        const auto [option, value] = are_options_over_ ? Use{} : parse_option(word);
        if (option == nullptr || value || option->value.empty()) return;
        // A command without operands, such as squeue, takes a stray word for an optional value.
        if (!option->is_value_optional || guide_.usages.front().empty()) awaited_ = option;
    }

    void offer(Text stem, Text candidate) {
        if (candidate.starts_with(stem) && shell_word(candidate) == candidate)
            result_.endings.emplace_back(candidate.substr(stem.size()));
    }

    void offer_option(Text word) {
        if (const auto [option, value] = parse_option(word); value) {
            if (option != nullptr) offer_value(*option, *value);
            return;
        }
        for (const OptionGuide& option : guide_.options) {
            if (option.effect != OptionGuide::Effect::Honoured || option.help.empty()) continue;
            const bool needs_value = !option.value.empty() && !option.is_value_optional;
            offer(word, "--" + std::string{option.names.front()} + (needs_value ? "=" : ""));
            if (word.size() == 2 && word[1] == option.letter) result_.endings.emplace_back();
        }
    }

    void offer_value(const OptionGuide& option, Text value) {
        if (!option.value.contains('|'))
            return offer_topic(topic_of(guide_.command, option.names.front(), option.value), value);
        for (const Text choice : split(option.value, '|')) offer(value, choice);
    }

    void offer_operand(Text word) {
        const std::size_t equals = word.find('=');
        if (!guide_.commands.empty() && equals != Text::npos) {
            const Text key = word.substr(0, equals);
            return offer_topic(topic_of(guide_.command, key, to_upper(key)), word.substr(equals + 1));
        }
        std::vector<Topic> topics;
        for (const Form& form : forms_of(guide_)) {
            const Slot* const slot = form.allows(operands_) ? form.slot_at(operands_.size()) : nullptr;
            for (const Text choice : slot != nullptr ? *slot : Slot{}) {
                const Text keyword = choice.contains('=') ? choice.substr(0, choice.find('=') + 1) : choice;
                if (is_literal(keyword))
                    offer(word, keyword);
                else if (keyword == choice)
                    topics.push_back(topic_of(guide_.command, operands_.empty() ? "" : operands_.back(), choice));
            }
        }
        std::erase(topics, Topic::Nothing);
        if (!topics.empty()) offer_topic(topics.front(), word);
    }

    void offer_topic(Topic topic, Text value) {
        Text stem = after_last(value, topic == Topic::Features ? ",&|([" : ",");
        switch (topic) {
            case Topic::Nothing: return;
            case Topic::Files:
            case Topic::Folders:
            case Topic::Programs: result_.for_shell = topic; return;
            case Topic::Dependencies:
                stem = after_last(stem, "?");
                if (stem.contains(':')) return offer_topic(Topic::Jobs, after_last(stem, ":"));
                for (const Text kind : dependency_kind_names)
                    offer(stem, std::string{kind} + (kind == to_string(DependencyKind::Singleton) ? "" : ":"));
                return;
            default: break;
        }
        const std::vector<std::string> listed = split_list(value.substr(0, value.size() - stem.size()));
        for (const std::string& name : names_(topic)) {
            if (std::ranges::count(listed, name) == 0) offer(stem, name);
        }
    }

    const Guide& guide_;
    const NameSource& names_;
    std::vector<std::string> operands_;
    const OptionGuide* awaited_ = nullptr;  // The next word is its value.
    bool are_options_over_ = false;
    bool is_redirected_ = false;
    Completion result_;
};

}  // namespace

Completion complete(const Guide& guide, std::string_view line, const NameSource& names) {
    const std::vector<std::string> words = typed_words(line);
    const std::size_t name_length = split(guide.command, ' ').size();
    if (words.size() <= name_length) return {};
    return Completer{guide, names}.run(std::span{words}.subspan(name_length));
}

std::string format_for_bash(const Completion& completion, std::string_view word) {
    std::string text = completion.for_shell == Topic::Files      ? "files\n"
                       : completion.for_shell == Topic::Folders  ? "folders\n"
                       : completion.for_shell == Topic::Programs ? "programs\n"
                                                                 : "nothing\n";
    for (const std::string& ending : completion.endings) text.append(word).append(ending).append("\n");
    return text;
}

}  // namespace berth::cli
