/// What one cell of a table holds, and how it is written.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/ids.h"
#include "base/result.h"
#include "base/time.h"

namespace berth::cli {

/// It keeps its type so that a column can be sorted and cut by its own rules. It borrows any text
/// that is not a temporary string, so that most cells cost no copy.
class Value {
public:
    enum class Kind : std::uint8_t { Text, OwnText, Number, Length, Moment };

    Value() = default;
    Value(const char* text) : text_{text} {}
    Value(std::string_view text) : text_{text} {}
    Value(const std::string& text) : text_{text} {}
    Value(std::string&& text) : kind_{Kind::OwnText}, own_text_{std::move(text)} {}
    Value(std::integral auto number) : kind_{Kind::Number}, number_{static_cast<std::int64_t>(number)} {}
    Value(JobId id) : Value{std::to_underlying(id)} {}
    Value(Uid id) : Value{std::to_underlying(id)} {}
    Value(Gid id) : Value{std::to_underlying(id)} {}
    Value(Duration length) : kind_{Kind::Length}, number_{length.count()} {}
    Value(Time moment) : kind_{Kind::Moment}, number_{moment.time_since_epoch().count()} {}

    Kind kind() const { return kind_; }
    bool is_text() const { return kind_ <= Kind::OwnText; }
    std::string_view text() const { return kind_ == Kind::OwnText ? own_text_ : text_; }
    /// Seconds, for a length or a moment.
    std::int64_t number() const { return number_; }

    bool operator==(const Value& other) const {
        return kind_ == other.kind_ && (is_text() ? text() == other.text() : number_ == other.number_);
    }

private:
    Kind kind_ = Kind::Text;
    std::int64_t number_ = 0;
    std::string_view text_;
    std::string own_text_;
};

inline Value value_or(const std::string& text, const char* absent) { return text.empty() ? Value{absent} : text; }
inline Value value_or(std::string&& text, const char* absent) { return text.empty() ? Value{absent} : std::move(text); }

template <class T>
Value value_or(const std::optional<T>& value, const char* absent) {
    return value ? Value{*value} : absent;
}

/// Columns for things that Berth does not have. Slurm has a word for each of them when it is unused.
template <class Row>
Value blank(const Row& /*row*/) {
    return {};
}
template <class Row>
Value zero(const Row& /*row*/) {
    return 0;
}
template <class Row>
Value null(const Row& /*row*/) {
    return "(null)";
}
template <class Row>
Value not_available(const Row& /*row*/) {
    return "N/A";
}

/// How a command writes moments and lengths of time.
struct Notation {
    Time now;
    bool pads_lengths = false;  // "00:05:00", not "5:00".
    std::string time_format;    // "relative", a pattern for strftime, or empty for the standard form.

    /// Takes SLURM_TIME_FORMAT's value, or says why not.
    Result<> set_time_format(std::string_view format);

    /// Text is made printable on the way.
    void append(std::string& out, const Value& value) const;
    std::string text(const Value& value) const;
};

/// "Fri Mar  4 05:06:07 2099", the line above a long listing.
std::string banner_date(Time now);

/// Cuts what follows `start` to at most `width` bytes, between characters.
void cut(std::string& out, std::size_t start, std::size_t width);

/// Fills what follows `start` with spaces to at least `width` bytes.
void pad(std::string& out, std::size_t start, std::size_t width, bool align_right);

}  // namespace berth::cli
