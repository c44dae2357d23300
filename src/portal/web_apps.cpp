/// The reception's part that lets a browser into a web app. Those are on an origin of their own, with a cookie each.

#include <fmt/core.h>

#include "base/text.h"
#include "portal/reception.h"

namespace berth::portal {
namespace {

constexpr Duration ticket_lifetime = 1min;
constexpr std::string_view app_cookie = "berth-app";
constexpr std::uint64_t max_upload_bytes = std::uint64_t{1} << 30;

Reply in_words(int status, std::string text) { return {status, std::move(text) + '\n', "text/plain; charset=utf-8"}; }

/// Without any of the portal's secrets, and for one request only.
std::string head_for_app(const Request& request, std::string_view proxy_header) {
    std::string head = fmt::format("{} {} HTTP/1.1\r\n", request.method, request.target);
    for (auto [name, value] : request.headers) {
        if (equals_ignoring_case(name, "Connection") || equals_ignoring_case(name, "Expect") ||
            equals_ignoring_case(name, proxy_header))
            continue;
        if (equals_ignoring_case(name, "Cookie")) {
            std::vector<std::string> kept;
            for (const std::string_view cookie : split(value, ';')) {
                if (!trim(cookie).starts_with("berth-") && !trim(cookie).starts_with("__Host-berth"))
                    kept.emplace_back(trim(cookie));
            }
            if (kept.empty()) continue;
            value = join(kept, "; ");
        }
        head += fmt::format("{}: {}\r\n", name, value);
    }
    return head + fmt::format("Connection: {}\r\n\r\n", request.is_upgrade ? "Upgrade" : "close");
}

}  // namespace

Reply Reception::make_app_ticket(const Answer& found, const Pass& session, const Place& place) {
    if (found.status != 200) return as_it_is(found);
    if (session.kind != Pass::Kind::Session) return refusal(403, "A web app opens only from the portal's page");
    if (!parse_number<std::uint32_t>(found.body)) return refusal(503, "The job cannot be found");
    const Time now = wall_clock();
    const std::string ticket =
        passes_.issue({Pass::Kind::AppTicket, session.user, now, now + ticket_lifetime, found.body, session.id})
            .value();
    return {200, fmt::format(R"({{"url":"{}/enter","ticket":"{}"}})", place.apps_origin, ticket)};
}

Reply Reception::enter_app(const Request& request, const Place& place) {
    constexpr std::string_view field = "ticket=";
    const Time now = wall_clock();
    const Pass* const ticket = request.body.starts_with(field)
                                   ? passes_.find(Pass::Kind::AppTicket, request.body.substr(field.size()), now)
                                   : nullptr;
    if (ticket == nullptr || request.header("Origin") != place.origin)
        return in_words(401, "Open this app from the portal: " + place.origin);
    Pass pass = *ticket;
    std::ignore = passes_.revoke(pass.id);
    pass.kind = Pass::Kind::App;
    pass.expires = now + 24h;  // Its session ends sooner.
    const std::string path = fmt::format("/app/{}/", pass.label);
    const std::string cookie = fmt::format("{}={}; Path={}; HttpOnly; SameSite=Lax{}", app_cookie,
                                           passes_.issue(pass).value(), path, place.is_secure() ? "; Secure" : "");
    return {303, "", "text/plain", {{"Location", path}, {"Set-Cookie", cookie}}};
}

Plan Reception::receive_for_app(const Request& request, const Place& place) {
    const std::vector<std::string_view> parts = split(request.path(), '/');
    const Pass* pass = nullptr;
    for (const std::string_view cookie :
         is_passed_on(request) ? request.cookies(app_cookie) : std::vector<std::string_view>{}) {
        const Pass* const found = passes_.find(Pass::Kind::App, cookie, wall_clock());
        if (found != nullptr && found->label == parts[2]) pass = found;
    }
    if (pass == nullptr) {
        if (!by_address_.allows(request.address())) return too_often(by_address_);
        if (request.path() == "/enter" && request.method == "POST") return enter_app(request, place);
        if (request.path() == "/") return Reply{303, "", "text/plain", {{"Location", place.origin}}};
        return in_words(401, "Open this app from the portal: " + place.origin);
    }
    if (!app_requests_.allows(pass->user.name)) return too_often(app_requests_);

    // The cookie goes with any request from a site of the same domain, and with any link that is followed.
    const std::string_view origin = request.header("Origin");
    const bool only_reads = (request.method == "GET" || request.method == "HEAD") && !request.is_upgrade;
    const bool is_embedded_elsewhere =
        request.header("Sec-Fetch-Site").ends_with("-site") && request.header("Sec-Fetch-Dest") != "document";
    if (is_embedded_elsewhere || (!only_reads && origin != place.apps_origin))
        return in_words(403, "A page of another site may not use this app");
    if (request.length > max_upload_bytes) return in_words(413, "A request may take 1 GiB; use `berth transfer`");
    return Tunnel{order_for(pass->user), api_input("PROXY", "/jobs/" + pass->label), pass->id,
                  head_for_app(request, rules_.proxy_header)};
}

}  // namespace berth::portal
