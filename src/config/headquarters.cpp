#include "config/headquarters.h"

#include <fmt/core.h>

#include "base/text.h"

namespace berth::config {

Result<ControllerHost> parse_controller_host(std::string_view text) {
    std::string_view address = text;
    const std::size_t open = text.find('(');
    if (open != text.npos && text.ends_with(')')) address = text.substr(open + 1, text.size() - open - 2);
    if (address.empty() || address.find_first_of("() \t,") != text.npos)
        return fail(fmt::format("\"{}\" is neither NAME nor NAME(ADDRESS)", text));
    return ControllerHost{std::string{text.substr(0, text.find_first_of("(."))}, std::string{address}};
}

// The text is not repeated, in case it holds a password.
Result<std::string> parse_store_url(std::string_view text) {
    if (equals_ignoring_case(text, "sqlite")) return "";
    if (!text.starts_with("postgresql://") && !text.starts_with("postgres://"))
        return fail("it is neither sqlite nor a URL such as postgresql://USER@HOST/DATABASE");
    const std::string_view rest = text.substr(text.find("//") + 2);
    const std::size_t at = rest.substr(0, rest.find('/')).rfind('@');
    if ((at != rest.npos && rest.substr(0, at).contains(':')) || to_lower(rest).contains("password="))
        return fail("anyone may read a password here", "put it in the controller's ~/.pgpass, or add ?passfile=FILE");
    return std::string{text};
}

}  // namespace berth::config
