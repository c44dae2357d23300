#include "shepherd/step/lines.h"

#include <utility>

namespace berth {

std::string Lines::add(std::string_view bytes) {
    const std::size_t whole = bytes.rfind('\n') + 1;
    const bool passes_all = !holds_back_ || bytes.size() - whole + (whole == 0 ? held_.size() : 0) >= longest;
    const std::size_t passed = passes_all ? bytes.size() : whole;
    if (passed == 0) {
        held_ += bytes;
        return "";
    }
    return labelled(std::exchange(held_, bytes.substr(passed)).append(bytes.substr(0, passed)));
}

std::string Lines::finish() {
    std::string rest = labelled(std::exchange(held_, {}));
    if (std::exchange(is_within_line_, false)) rest += '\n';
    return rest;
}

std::string Lines::labelled(std::string_view text) {
    if (label_.empty()) return std::string{text};
    std::string out;
    while (!text.empty()) {
        const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
        if (!is_within_line_) out += label_;
        out += line;
        is_within_line_ = !line.ends_with('\n');
        text.remove_prefix(line.size());
    }
    return out;
}

}  // namespace berth
