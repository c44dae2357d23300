/// The indented lines of an explanation.
#pragma once

#include <optional>
#include <string>

#include "base/time.h"
#include "proto/client.pb.h"

namespace berth {

class Narrative {
public:
    explicit Narrative(proto::Explanation& explanation, std::uint32_t depth = 0)
        : explanation_{explanation}, depth_{depth} {}

    /// `time` finishes the sentence. The reader's command words it, since only that knows their time zone.
    void say(std::string text, std::optional<Time> time = std::nullopt) const {
        proto::Explanation::Line& line = *explanation_.add_lines();
        line.set_text(std::move(text));
        line.set_depth(depth_);
        if (time) line.set_time(time->time_since_epoch().count());
    }

    /// For the details of the line before.
    Narrative nested() const { return Narrative{explanation_, depth_ + 1}; }

private:
    proto::Explanation& explanation_;
    std::uint32_t depth_;
};

}  // namespace berth
