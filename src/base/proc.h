/// Reading the text that the kernel gives in /proc.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace berth {

/// What /proc/PID/stat holds. It refers to the line.
class StatLine {
public:
    /// By their numbers in proc(5).
    enum Field : std::uint8_t {
        State = 3,
        Parent = 4,
        Group = 5,
        Terminal = 7,
        ForegroundGroup = 8,
        Flags = 9,
        UserTime = 14,
        SystemTime = 15,
        ChildrenUserTime = 16,
        ChildrenSystemTime = 17,
        StartTime = 22,
        ResidentPages = 24,
        IgnoredSignals = 33,
    };

    /// Nothing if the line is cut short, as when the process has gone.
    static std::optional<StatLine> parse(std::string_view line);

    std::string_view name() const { return name_; }
    std::int64_t operator[](Field field) const;

private:
    std::string_view name_;
    std::vector<std::string_view> fields_;  // From State on.
};

/// From lines such as "MemTotal:   16384 kB". `name` includes the colon.
std::optional<std::int64_t> kib_under(std::string_view name, std::string_view lines);

}  // namespace berth
