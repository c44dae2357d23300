#include "syntax/array.h"

#include <fmt/core.h>

#include "base/text.h"

namespace berth {

Result<ArraySpec> parse_array(std::string_view text) {
    if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
    const std::size_t percent = text.find('%');
    std::string_view indices = text.substr(0, percent);
    if (indices.starts_with('[') && indices.ends_with(']')) indices = indices.substr(1, indices.size() - 2);

    ArraySpec array{.tasks = BERTH_TRY(IndexSet::parse(indices))};
    if (array.tasks.empty()) return fail("the array has no tasks");
    if (percent != text.npos && percent + 1 < text.size()) {
        const auto throttle = parse_number<std::uint32_t>(text.substr(percent + 1));
        if (!throttle)
            return fail(fmt::format("\"{}\" is not a number of tasks to run at once", text.substr(percent + 1)));
        array.throttle = *throttle;
    }
    return array;
}

}  // namespace berth
