#include "base/proc.h"

#include "base/text.h"

namespace berth {

std::optional<StatLine> StatLine::parse(std::string_view line) {
    // The name may hold anything, brackets and spaces too.
    const std::size_t name_end = line.rfind(") ");
    if (name_end == line.npos) return std::nullopt;
    StatLine stat;
    stat.name_ = line.substr(0, name_end);
    stat.name_.remove_prefix(stat.name_.find('(') + 1);
    stat.fields_ = split(line.substr(name_end + 2), ' ');
    if (stat.fields_.size() <= IgnoredSignals - State) return std::nullopt;
    return stat;
}

std::int64_t StatLine::operator[](Field field) const {
    return parse_number<std::int64_t>(fields_[field - State]).value_or(0);
}

std::optional<std::int64_t> kib_under(std::string_view name, std::string_view lines) {
    for (const std::string_view line : split(lines, '\n')) {
        if (line.starts_with(name))
            return parse_number<std::int64_t>(trim(line.substr(name.size(), line.rfind(' ') - name.size())));
    }
    return std::nullopt;
}

}  // namespace berth
