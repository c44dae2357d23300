#include "trust/token.h"

#include <array>

#include <fmt/core.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include "base/text.h"
#include "trust/openssl.h"

namespace berth {
namespace {

constexpr std::string_view prefix = "berth1,";
constexpr std::size_t secret_bytes = 16;

bool is_hex(std::string_view text, std::size_t bytes) {
    return text.size() == 2 * bytes && text.find_first_not_of("0123456789abcdef") == text.npos;
}

Result<Token> parse_token(std::string_view line) {
    const std::vector<std::string_view> parts = split(line, ',');
    if (parts.size() == 6 && is_hex(parts[4], SHA256_DIGEST_LENGTH) && is_hex(parts[5], secret_bytes)) {
        if (const auto controller = parse_endpoint({parts[2].begin(), parts[3].end()}))
            return Token{std::string{parts[1]}, *controller, std::string{parts[4]}, std::string{parts[5]}};
    }
    return fail("the token is damaged", "give the whole line that `berth invite` printed");
}

}  // namespace

std::string format_endpoint(const Endpoint& endpoint) { return fmt::format("{},{}", endpoint.address, endpoint.port); }

Result<Endpoint> parse_endpoint(std::string_view text) {
    const std::vector<std::string_view> parts = split(trim(text), ',');
    const auto port = parts.size() == 2 ? parse_number<std::uint16_t>(parts[1]) : std::nullopt;
    if (!port || parts[0].empty()) return fail(fmt::format("\"{}\" is not ADDRESS,PORT", trim(text)));
    return Endpoint{std::string{parts[0]}, *port};
}

Result<std::string> make_secret() {
    std::string bytes(secret_bytes, '\0');
    if (RAND_priv_bytes(reinterpret_cast<unsigned char*>(bytes.data()), secret_bytes) != 1)
        return openssl::failure("cannot make a secret");
    return openssl::to_hex(bytes);
}

std::string digest_of(std::string_view secret) {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256(reinterpret_cast<const unsigned char*>(secret.data()), secret.size(), digest.data());
    return {digest.begin(), digest.end()};
}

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
