#include "base/result.h"

#include <cerrno>
#include <system_error>

#include <fmt/core.h>

namespace berth {

std::unexpected<Error> fail_errno(std::string_view action) {
    const int number = errno;
    return fail(fmt::format("{}: {}", action, std::generic_category().message(number)));
}

}  // namespace berth
