#include "trust/token.h"

#include <fmt/core.h>
#include <openssl/sha.h>

#include "base/text.h"

namespace berth {
namespace {

constexpr std::string_view prefix = "berth1,";

bool is_hex(std::string_view text, std::size_t bytes) {
    return text.size() == 2 * bytes && text.find_first_not_of("0123456789abcdef") == text.npos;
}

Result<Token> parse_token(std::string_view line) {
    const std::vector<std::string_view> parts = split(line, ',');
    if (parts.size() == 6 && is_hex(parts[4], SHA256_DIGEST_LENGTH) && is_hex(parts[5], Token::secret_bytes)) {
        if (const auto controller = parse_endpoint({parts[2].begin(), parts[3].end()}))
            return Token{std::string{parts[1]}, *controller, std::string{parts[4]}, std::string{parts[5]}};
    }
    return fail("the token is damaged", "give the whole line that `berth invite` printed");
}

}  // namespace

std::string format_token(const Token& token) {
    return fmt::format("{}{},{},{},{}", prefix, token.host, format_endpoint(token.controller), token.pin, token.secret);
}

Result<Token> find_token(std::string_view text, std::string_view host) {
    std::string other;
    for (const std::string_view line : split(text, '\n')) {
        const std::size_t start = line.find(prefix);
        if (start == line.npos) continue;
        Token token = BERTH_TRY(parse_token(trim(line.substr(start))));
        if (token.host == host) return token;
        other = token.host;
    }
    return fail(other.empty() ? "no token was given" : fmt::format("the token is for {}, and this is {}", other, host),
                fmt::format("`berth invite {}` on an admin host prints one for this host", host));
}

}  // namespace berth
