#include "syntax/constraint.h"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "base/text.h"

namespace berth {
namespace {

using Kind = FeatureTest::Kind;

/// A '|' outside the brackets is copied into each alternative, so their number bounds the work.
constexpr std::size_t max_alternatives = 256;

bool passes_every_node(const FeatureTest& test) { return test.kind == Kind::All && test.operands.empty(); }

/// Slurm gives '&' and '|' one precedence, and reads from the left: a|b&c is (a|b)&c.
FeatureTest joined(FeatureTest left, Kind kind, FeatureTest right) {
    if (passes_every_node(left)) return kind == Kind::All ? std::move(right) : std::move(left);
    if (left.kind == kind) {
        left.operands.push_back(std::move(right));
        return left;
    }
    FeatureTest both{.kind = kind};
    both.operands.push_back(std::move(left));
    both.operands.push_back(std::move(right));
    return both;
}

std::size_t depth_of(const FeatureTest& test) {
    std::size_t deepest = 0;
    for (const FeatureTest& operand : test.operands) deepest = std::max(deepest, depth_of(operand) + 1);
    return deepest;
}

class Parser {
public:
    explicit Parser(std::string_view text) : text_{text} {}

    Result<Constraint> parse() && {
        for (std::optional<Kind> kind = Kind::All; !at_end(); kind = take_operator()) {
            if (!kind) return expected("'&' or '|'");
            BERTH_TRY(take('[') ? bracket(*kind) : top_term(*kind));
            has_or_ = has_or_ || kind == Kind::Any;
        }
        if (has_or_ && !result_.quotas.empty()) return count_beside_or();
        const auto too_deep = [](const FeatureTest& test) { return depth_of(test) > max_constraint_depth; };
        if (too_deep(result_.each) || std::ranges::any_of(result_.alternatives, too_deep) ||
            std::ranges::any_of(result_.quotas, too_deep, &Constraint::Quota::test)) {
            return nested_too_deeply();
        }
        return std::move(result_);
    }

private:
    Result<> top_term(Kind kind) {
        FeatureTest test = BERTH_TRY(operand(0));
        if (const std::uint32_t nodes = BERTH_TRY(count()); nodes > 0) {
            result_.quotas.push_back({std::move(test), nodes});
            return {};
        }
        if (kind == Kind::Any) {
            for (FeatureTest& choice : result_.alternatives) choice = joined(std::move(choice), kind, test);
        }
        result_.each = joined(std::move(result_.each), kind, std::move(test));
        return {};
    }

    /// "[a|b]" or "[a*1&b*2]", after its opening bracket.
    Result<> bracket(Kind outer) {
        if (std::exchange(has_bracket_, true)) return fail("a constraint may have only one pair of square brackets");
        for (std::optional<Kind> kind; !take(']');) {
            FeatureTest test = BERTH_TRY(operand(0));
            const std::uint32_t nodes = BERTH_TRY(count());
            const std::optional<Kind> next = take_operator();
            if (!next && peek() != ']') return expected("'&', '|' or ']'");
            if (nodes > 0 && (kind == Kind::Any || next == Kind::Any)) return count_beside_or();
            if (nodes == 0 && (kind == Kind::All || next == Kind::All)) {
                return fail("inside square brackets, '&' joins counts, as in [a*1&b*2]; for both features write (a&b)");
            }
            if (nodes > 0) {
                result_.quotas.push_back({std::move(test), nodes});
            } else {
                result_.alternatives.push_back(outer == Kind::Any ? joined(result_.each, outer, std::move(test))
                                                                  : std::move(test));
            }
            if (result_.alternatives.size() > max_alternatives) {
                return fail(fmt::format("square brackets may hold {} alternatives at most", max_alternatives));
            }
            kind = next;
        }
        if (text_[place_ - 2] == '[') return fail("the square brackets are empty");
        if (outer == Kind::Any) result_.each = {};
        return {};
    }

    /// A feature, or an expression in parentheses.
    Result<FeatureTest> operand(std::size_t depth) {
        if (!take('(')) return feature();
        if (depth == max_constraint_depth) return nested_too_deeply();
        FeatureTest test = BERTH_TRY(operand(depth + 1));
        while (const auto kind = take_operator()) {
            FeatureTest right = BERTH_TRY(operand(depth + 1));
            test = joined(std::move(test), *kind, std::move(right));
        }
        if (!take(')')) return expected("')'");
        return test;
    }

    Result<FeatureTest> feature() {
        const std::string_view name = take_word();
        if (name.empty()) return expected("a feature");
        if (std::ranges::find(result_.features, name) == result_.features.end()) result_.features.emplace_back(name);
        return FeatureTest{.kind = Kind::Feature, .feature = std::string{name}};
    }

    /// Zero if none follows.
    Result<std::uint32_t> count() {
        if (!take('*')) return 0;
        const auto nodes = parse_number<std::uint16_t>(take_word());
        if (!nodes || *nodes == 0) return fail("a count after '*' must be from 1 to 65535");
        return *nodes;
    }

    std::string_view take_word() {
        const std::size_t start = place_;
        place_ = std::min(text_.find_first_of("&,|()[]* \t\n", start), text_.size());
        return text_.substr(start, place_ - start);
    }

    std::optional<Kind> take_operator() {
        if (take('&') || take(',')) return Kind::All;
        if (take('|')) return Kind::Any;
        return std::nullopt;
    }

    bool at_end() const { return place_ == text_.size(); }
    char peek() const { return at_end() ? '\0' : text_[place_]; }
    bool take(char wanted) {
        if (peek() != wanted) return false;
        ++place_;
        return true;
    }

    std::unexpected<Error> expected(std::string_view what) const {
        if (at_end()) return fail(fmt::format("the constraint ends where {} should come", what));
        return fail(
            fmt::format("the constraint has '{}' at character {}, where {} should come", peek(), place_ + 1, what));
    }
    static std::unexpected<Error> count_beside_or() {
        return fail("counts can be joined only with '&'; for nodes of either kind write (a|b)*2");
    }
    static std::unexpected<Error> nested_too_deeply() {
        return fail(fmt::format("a constraint may nest {} deep at most", max_constraint_depth));
    }

    std::string_view text_;
    std::size_t place_ = 0;
    bool has_bracket_ = false;
    bool has_or_ = false;
    Constraint result_;
};

}  // namespace

bool FeatureTest::passes(std::span<const std::string> features) const {
    const auto operand_passes = [&](const FeatureTest& operand) { return operand.passes(features); };
    switch (kind) {
        case Kind::Feature: return std::ranges::find(features, feature) != features.end();
        case Kind::All: return std::ranges::all_of(operands, operand_passes);
        case Kind::Any: return std::ranges::any_of(operands, operand_passes);
    }
    return false;
}

Result<Constraint> parse_constraint(std::string_view text) {
    if (text.size() > max_constraint_length) {
        return fail(fmt::format("a constraint may have {} characters at most", max_constraint_length));
    }
    return Parser{text}.parse();
}

}  // namespace berth
