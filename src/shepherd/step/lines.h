/// Cuts what a task prints into whole lines, so that those of several tasks do not mix, and labels them.
#pragma once

#include <string>
#include <string_view>

namespace berth {

class Lines {
public:
    /// A longer line is passed on in pieces.
    static constexpr std::size_t longest = 64 << 10;

    /// `label` may be empty. Unless it `holds_back`, the start of a line is passed on before its end has come.
    Lines(std::string label, bool holds_back) : label_{std::move(label)}, holds_back_{holds_back} {}

    /// Returns what can be passed on.
    std::string add(std::string_view bytes);
    /// The rest. A labelled line gets the end that it lacks, so that the next label begins one.
    std::string finish();

private:
    std::string labelled(std::string_view text);

    std::string label_;
    bool holds_back_;
    std::string held_;
    bool is_within_line_ = false;
};

}  // namespace berth
