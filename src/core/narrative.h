/// The indented lines of an explanation.
#pragma once

#include <optional>
#include <string>

#include "api/sight.h"
#include "proto/client.pb.h"

namespace berth {

class Narrative {
public:
    /// `sight` is the reader's.
    Narrative(proto::Explanation& explanation, const Sight& sight, std::uint32_t depth = 0)
        : explanation_{explanation}, sight_{sight}, depth_{depth} {}

    bool sees(const Job& job) const { return sight_.sees(job); }

    /// "job 12 of bob", if the reader may know that.
    std::string name(const Job& job) const {
        return sees(job) ? "job " + display_id(job) + " of " + job.owner().user : "another user's job";
    }

    /// `time` finishes the sentence. The reader's command words it, since only that knows their time zone.
    void say(std::string text, std::optional<Time> time = std::nullopt) const {
        proto::Explanation::Line& line = *explanation_.add_lines();
        line.set_text(std::move(text));
        line.set_depth(depth_);
        if (time) line.set_time(time->time_since_epoch().count());
    }

    /// For the details of the line before.
    Narrative nested() const { return Narrative{explanation_, sight_, depth_ + 1}; }

private:
    proto::Explanation& explanation_;
    const Sight& sight_;
    std::uint32_t depth_;
};

}  // namespace berth
