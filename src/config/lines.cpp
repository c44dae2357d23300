#include "config/lines.h"

#include <unistd.h>

#include <optional>

#include <fmt/core.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "syntax/pasted_text.h"

namespace berth::config {
namespace {

constexpr std::string_view blanks = " \t\r\v\f";

/// Enough of some text for a message to point at it.
std::string excerpt(std::string_view text) {
    constexpr std::size_t longest = 60;
    return text.size() <= longest ? std::string{text} : fmt::format("{}...", text.substr(0, longest));
}

/// Appends a line to `joined`, less its comment and escapes. Returns whether it goes on in the next.
bool append_line(std::string_view line, std::string& joined) {
    char quote = 0;
    for (std::size_t i = 0; i < line.size() && (quote != 0 || line[i] != '#'); ++i) {
        if (line[i] == '\\') {
            const std::size_t next = line.find_first_not_of(blanks, i + 1);
            if (next == line.npos || (next > i + 1 && line[next] == '#')) return true;
            ++i;
        } else if (quote != 0) {
            if (line[i] == quote) quote = 0;
        } else if (line[i] == '"' || (line[i] == '\'' && trim(joined).ends_with('='))) {
            if (line.find(line[i], i + 1) != line.npos) quote = line[i];
        }
        joined += line[i];
    }
    return false;
}

Result<std::string_view> take_value(std::string_view& text) {
    const bool is_quoted = text.starts_with('"') || text.starts_with('\'');
    const std::size_t end = is_quoted ? text.find(text[0], 1) : std::min(text.find_first_of(blanks), text.size());
    if (end == text.npos) return fail(fmt::format("the quote in {} is never closed", excerpt(text)));
    const std::string_view value = is_quoted ? text.substr(1, end - 1) : text.substr(0, end);
    text = trim(text.substr(is_quoted ? end + 1 : end));
    return value;
}

Result<Line> split_pairs(std::string_view text, const std::string& place) {
    Line line;
    while (!text.empty()) {
        const std::string_view key = text.substr(0, text.find_first_of(" \t\r\v\f="));
        const std::string_view rest = trim(text.substr(key.size()));
        if (key.empty() || !rest.starts_with('=')) {
            return fail(
                fmt::format("{}: \"{}\" is not KEY=VALUE", place, excerpt(text)),
                "a value with spaces needs quotes, a list has no spaces after its commas, and a comment starts with #");
        }
        text = trim(rest.substr(1));
        Pair& pair = line.emplace_back(excerpt(key), "", place);
        pair.value = BERTH_TRY(at(pair, take_value(text)));
    }
    return line;
}

/// The file that an Include line names.
std::optional<std::string_view> included_name(std::string_view line) {
    constexpr std::string_view word = "include";
    if (!starts_with_ignoring_case(line, word) || line.find_first_of(blanks) != word.size()) return std::nullopt;
    const std::string_view name = trim(line.substr(word.size()));
    return name.size() > 1 && name.starts_with('"') && name.ends_with('"') ? name.substr(1, name.size() - 2) : name;
}

class Reader {
public:
    /// Relative includes are found in `folder`. Without one, there can be none.
    explicit Reader(std::optional<std::string> folder) : folder_{std::move(folder)} {}

    Result<> add_text(std::string bytes, std::string_view name, std::size_t depth) {
        bytes_ += bytes.size();
        if (++files_ > max_files || bytes_ > max_bytes) {
            return fail(fmt::format("{}: a configuration may have {} files and {} MiB at most", name, max_files,
                                    max_bytes >> 20));
        }
        const auto unix_text = to_unix_text(std::move(bytes));
        if (!unix_text) return fail(fmt::format("{}: {}", name, unix_text.error().message));

        const std::string text = plain_punctuation(*unix_text);
        const auto lines = split(text, '\n');
        for (std::size_t i = 0; i < lines.size(); ++i) {
            const std::size_t number = i + 1;
            std::string joined;
            while (append_line(lines[i], joined) && i + 1 < lines.size()) ++i;
            if (!trim(joined).empty()) BERTH_TRY(add_line(trim(joined), fmt::format("{}:{}", name, number), depth));
        }
        return {};
    }

    std::vector<Line> take_lines() { return std::move(lines_); }

private:
    Result<> add_line(std::string_view text, const std::string& place, std::size_t depth) {
        if (const auto name = included_name(text)) return include({"Include", std::string{*name}, place}, depth + 1);
        lines_.push_back(BERTH_TRY(split_pairs(text, place)));
        for (const Pair& pair : lines_.back()) {
            if (equals_ignoring_case(pair.key, "ClusterName")) cluster_ = to_lower(pair.value);
        }
        return {};
    }

    Result<> include(const Pair& line, std::size_t depth) {
        if (!folder_) return fail_at(line, {"only a configuration in a file can include another"});
        if (depth > max_include_depth) {
            return fail_at(line, {fmt::format("files may nest {} deep at most", max_include_depth),
                                  fmt::format("does {} include itself?", line.value)});
        }
        std::string path = line.value;
        if (const std::size_t mark = path.find("%c"); mark != std::string::npos) {
            if (cluster_.empty()) return fail_at(line, {"%c needs a ClusterName on an earlier line"});
            path.replace(mark, 2, cluster_);
        }
        if (!path.starts_with('/')) path.insert(0, *folder_);

        auto bytes = read_file(path, max_bytes);
        if (!bytes) return fail_at(line, {bytes.error().message, hint_for_missing(path)});
        return add_text(std::move(*bytes), path, depth);
    }

    /// A configuration is often checked in a copy, away from where it is installed.
    std::string hint_for_missing(const std::string& path) const {
        const std::string name = path.substr(folder_of(path).size());
        if (name.empty() || *folder_ + name == path || ::access((*folder_ + name).c_str(), R_OK) != 0) return {};
        return fmt::format("there is a {0} beside this configuration; \"Include {0}\" reads that one", name);
    }

    std::optional<std::string> folder_;
    std::string cluster_;
    std::size_t files_ = 0;
    std::size_t bytes_ = 0;
    std::vector<Line> lines_;
};

}  // namespace

Result<std::vector<Line>> read_lines(const std::string& path) {
    Reader reader{folder_of(path)};
    std::string bytes = BERTH_TRY(read_file(path, max_bytes));
    BERTH_TRY(reader.add_text(std::move(bytes), path, 0));
    return reader.take_lines();
}

Result<std::vector<Line>> parse_lines(std::string_view text, std::string_view name) {
    Reader reader{std::nullopt};
    BERTH_TRY(reader.add_text(std::string{text}, name, 0));
    return reader.take_lines();
}

std::unexpected<Error> fail_at(const Pair& pair, const Error& error) {
    return fail(fmt::format("{}: {}: {}", pair.place, pair.key, error.message), error.hint);
}

}  // namespace berth::config
