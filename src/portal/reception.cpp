#include "portal/reception.h"

#include <fcntl.h>

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "api/framing.h"
#include "base/text.h"

namespace berth::portal {
namespace {

constexpr auto file_types = std::to_array<std::pair<std::string_view, std::string_view>>({
    {".html", "text/html; charset=utf-8"},
    {".js", "text/javascript"},
    {".css", "text/css"},
    {".svg", "image/svg+xml"},
    {".woff2", "font/woff2"},
    {".yaml", "text/plain; charset=utf-8"},
});

/// A page cannot give a WebSocket a header, so it offers the secret as a subprotocol.
std::string csrf_of(const Request& request) {
    if (!request.is_upgrade) return std::string{request.header("X-Berth-Csrf")};
    for (const std::string& offer : split_list(request.header("Sec-WebSocket-Protocol"))) {
        if (offer.starts_with("csrf.")) return offer.substr(offer.find('.') + 1);
    }
    return "";
}

}  // namespace

Reception::Reception(PortalRules rules, std::string cluster, std::uint16_t port, Passes passes, Fd programs)
    : rules_{std::move(rules)},
      cluster_{std::move(cluster)},
      port_{port},
      passes_{std::move(passes)},
      programs_{std::move(programs)} {}

// Any other name is refused, or a site could point its own at this address and read the answers.
std::optional<Reception::Place> Reception::place_of(const Request& request) const {
    std::string host = to_lower(request.header("Host"));
    if (!rules_.url.empty()) {
        if (host.ends_with(":443")) host.resize(host.size() - 4);
        const std::string origin = "https://" + host;
        const bool is_secure = request.peer.empty() || !rules_.certificate.empty();
        if (!is_secure || (origin != rules_.url && origin != rules_.apps_url)) return std::nullopt;
        return Place{rules_.url, rules_.apps_url, origin != rules_.url};
    }
    // A browser keeps the cookies of these two apart. The port may be that of an SSH tunnel.
    const std::string name = host.substr(0, host.find(':'));
    const std::string port = host.substr(name.size());
    if ((name != "127.0.0.1" && name != "localhost") || (!port.empty() && !parse_number<std::uint16_t>(port.substr(1))))
        return std::nullopt;
    return Place{"http://127.0.0.1" + port, "http://localhost" + port, name == "localhost"};
}

bool Reception::is_passed_on(const Request& head) const {
    const std::optional<Place> place = place_of(head);
    return place && place->is_for_apps && head.path().starts_with("/app/");
}

std::uint64_t Reception::most_body_bytes(const Request& head) const {
    const std::optional<Place> place = place_of(head);
    return place && authenticate(head, *place) != nullptr ? 5 << 20 : 8 << 10;
}

Plan Reception::receive(const Request& request) {
    const std::optional<Place> place = place_of(request);
    if (!place)
        return refusal(421, "The portal does not go by that name", "use the address that `berth portal` prints");
    if (place->is_for_apps) return receive_for_app(request, *place);
    if (const std::string_view origin = request.header("Origin"); !origin.empty() && origin != place->origin)
        return refusal(403, "A page of another site may not use the portal");

    const std::string_view path = request.path();
    const std::string_view route = path.starts_with(api_root) ? path.substr(api_root.size()) : "";
    const Pass* const caller = authenticate(request, *place);
    Throttle& throttle = caller != nullptr ? by_user_ : by_address_;
    if (!throttle.allows(caller != nullptr ? caller->user.name : request.address())) return too_often(throttle);
    if (route.empty() && path != "/metrics") return serve_file(request);
    if (route == "/sign-in" || (route == "/session" && request.method == "POST")) return sign_in(request, *place);
    if (caller == nullptr) return refusal(401, "You are not signed in");

    const Order order = order_for(caller->user);
    const std::string_view target = std::string_view{request.target}.substr(route.empty() ? 0 : api_root.size());
    if (route == "/session" || route.starts_with("/tokens")) {
        return Errand{order_for(caller->user, Order::Verb::Identify), "",
                      [=, this, route = std::string{route}, pass = *caller](const Answer& answer) {
                          return answer.status == 200 || request.method == "DELETE"
                                     ? manage_passes(request, route, pass, *place)
                                     : as_it_is(answer);
                      }};
    }
    if (request.method != "GET" && request.method != "POST") return refusal(405, "The route does not take that method");
    if (route.empty()) {
        return Errand{order, api_input("METRICS", "/"), [](const Answer& answer) {
                          return answer.status == 200 ? Reply{200, answer.body, "text/plain; version=0.0.4"}
                                                      : as_it_is(answer);
                      }};
    }
    if (request.is_upgrade) return Tunnel{order, api_input("SOCKET", target), caller->id};
    Errand errand{order, api_input(request.method, target, request.body), as_it_is};
    if (route.ends_with("/open"))
        errand.then = [=, this, pass = *caller](const Answer& answer) { return make_app_ticket(answer, pass, *place); };
    return errand;
}

std::string Reception::session_cookie(const Place& place) const {
    return place.is_secure() ? "__Host-berth" : fmt::format("berth-{}", port_);
}

std::string Reception::session_label(const Request& request, std::string_view csrf) const {
    return id_of_secret(
        fmt::format("{} {}", id_of_secret(csrf), request.peer.empty() ? request.header(rules_.proxy_header) : ""));
}

// The cookie alone is not enough, even to read: a browser sends it to every port of the host.
const Pass* Reception::authenticate(const Request& request, const Place& place) const {
    constexpr std::string_view bearer = "Bearer ";
    const Time now = wall_clock();
    if (const std::string_view given = request.header("Authorization"); starts_with_ignoring_case(given, bearer)) {
        if (const Pass* const token = passes_.find(Pass::Kind::Token, trim(given.substr(bearer.size())), now))
            return token;
    }
    for (const std::string_view cookie : request.cookies(session_cookie(place))) {
        const Pass* const session = passes_.find(Pass::Kind::Session, cookie, now);
        if (session != nullptr && session->label == session_label(request, csrf_of(request))) return session;
    }
    return nullptr;
}

Reply Reception::serve_file(const Request& request) const {
    const std::string name{
        request.path() == "/" ? "index.html" : request.path().substr(std::min<std::size_t>(1, request.path().size()))};
    const auto* const type =
        std::ranges::find_if(file_types, [&](const auto& each) { return name.ends_with(each.first); });
    const bool is_served = request.method == "GET" && type != file_types.end() && !name.contains('/');
    const Fd file{is_served ? ::openat(programs_.get(), ("web/" + name).c_str(), O_RDONLY | O_CLOEXEC) : -1};
    Result<std::string> bytes = read_all(file.get(), max_frame);
    if (!bytes && name == "index.html" && is_served)
        return {503, "The portal's page has not been built. Run: cmake --build --preset release --target web\n",
                "text/plain"};
    if (!bytes) return refusal(404, "There is no such page");
    // Such a name has a digest of the contents in it.
    return {200,
            std::move(*bytes),
            std::string{type->second},
            {{"Cache-Control", name.contains('-') ? "max-age=31536000, immutable" : "no-cache"}}};
}

Headers Reception::precautions(const Request& request) const {
    const Place place = place_of(request).value_or(Place{});
    Headers headers{
        {"Content-Security-Policy",
         fmt::format(
             "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
             "font-src 'self'; connect-src 'self'; form-action {}; base-uri 'none'; frame-ancestors 'none'",
             place.apps_origin.empty() ? "'none'" : place.apps_origin)},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "strict-origin"},
        {"Cache-Control", "no-store"},
    };
    if (place.is_secure()) headers.emplace_back("Strict-Transport-Security", "max-age=31536000");
    return headers;
}

std::string api_input(std::string_view method, std::string_view target, std::string_view body) {
    std::string frame;
    append_frame(frame, fmt::format("{} {}\n{}", method, target, body));
    return frame;
}

Reply too_often(const Throttle& throttle) {
    Reply reply =
        refusal(429, "Too many requests", fmt::format("try again in {}", counted(throttle.pause().count(), "second")));
    reply.headers.emplace_back("Retry-After", std::to_string(throttle.pause().count()));
    return reply;
}

}  // namespace berth::portal
