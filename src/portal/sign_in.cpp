/// The reception's part that gives out links, sessions and tokens.

#include <nlohmann/json.hpp>

#include <fmt/core.h>

#include "base/text.h"
#include "net/log.h"
#include "portal/passwords.h"
#include "portal/reception.h"

namespace berth::portal {
namespace {

using Json = nlohmann::json;

constexpr Duration link_lifetime = 10min;
constexpr Duration session_lifetime = 12h;
constexpr std::size_t max_name_bytes = 100;
constexpr std::size_t max_form_bytes = 8 << 10;

Reply with(const Json& body) { return {200, body.dump(-1, ' ', false, Json::error_handler_t::replace)}; }

/// An empty object for anything else.
Json object_in(const Request& request) {
    const Json body = Json::parse(request.body.size() <= max_form_bytes ? request.body : "", nullptr, false);
    return body.is_object() ? body : Json::object();
}

std::string text_in(const Json& object, const char* name) {
    return object.contains(name) && object[name].is_string() ? object[name].get<std::string>() : "";
}

User user_in(const Answer& identified) {
    const std::string_view body = identified.body;
    const std::size_t space = body.find(' ');
    return {Uid{parse_number<std::uint32_t>(body.substr(0, space)).value()}, std::string{body.substr(space + 1)}};
}

/// Its secret cannot be had from this.
std::string public_id(const Pass& token) { return token.id.substr(0, 16); }

Json describe_token(const Pass& token) {
    return {{"id", public_id(token)},
            {"name", token.label},
            {"made", token.made.time_since_epoch().count()},
            {"expires", token.expires.time_since_epoch().count()}};
}

}  // namespace

Errand Reception::make_link(Uid caller, std::string_view user) {
    const bool is_for_other = caller == Uid::Root && !user.empty();
    const auto then = [=, this, asked = std::string{user}](const Answer& answer) -> Reply {
        if (answer.status != 200) {
            const Json error = Json::parse(answer.body, nullptr, false);
            return {answer.status, text_in(error, "message") + '\n' + text_in(error, "hint")};
        }
        const User found = user_in(answer);
        if (!is_for_other && !asked.empty() && asked != found.name)
            return {403, "Only root may ask for another user's link"};
        const Time now = wall_clock();
        const std::string origin = rules_.url.empty() ? fmt::format("http://127.0.0.1:{}", port_) : rules_.url;
        return {200, fmt::format("{}/#sign-in={}", origin,
                                 passes_.issue({Pass::Kind::Link, found, now, now + link_lifetime}).value())};
    };
    return {is_for_other ? Order{.name = std::string{user}} : Order{.uid = caller}, "", then};
}

Plan Reception::sign_in(const Request& request, const Place& place) {
    const bool is_by_proxy = request.peer.empty();
    if (request.method == "GET")
        return with({{"cluster", cluster_}, {"password", !rules_.pam_service.empty()}, {"proxy", is_by_proxy}});

    const Json form = object_in(request);
    const auto then = [=, this](const Answer& answer) { return open_session(answer, request, place); };
    if (form.contains("ticket")) {
        const Pass* const link = passes_.find(Pass::Kind::Link, text_in(form, "ticket"), wall_clock());
        if (link == nullptr)
            return refusal(401, "This link has been used, or has expired", "`berth portal` prints a new one");
        const Pass used = *link;
        std::ignore = passes_.revoke(used.id);
        return Errand{order_for(used.user, Order::Verb::Identify), "", then};
    }
    if (form.contains("password") && !rules_.pam_service.empty()) {
        const std::string user = text_in(form, "user");
        const std::string password = text_in(form, "password");
        if (user.size() > max_name_bytes || printable(user) != user || password.size() > max_password_bytes)
            return refusal(400, "That is not a user name and a password");
        if (!passwords_by_address_.allows(request.address())) return too_often(passwords_by_address_);
        // A name service may take several spellings for one user.
        const std::string key = to_lower(trim(user.substr(0, user.find('@'))));
        if (!passwords_by_user_.allows(key)) return too_often(passwords_by_user_);
        return Errand{{.verb = Order::Verb::Password, .name = user},
                      password,
                      [=, this, peer = request.address()](const Answer& answer) {
                          if (answer.status == 200) passwords_by_user_.forgive(key);
                          if (answer.status == 401) log::warn(fmt::format("a wrong password came from {}", peer));
                          return then(answer);
                      }};
    }
    const std::string_view vouched = is_by_proxy ? request.header(rules_.proxy_header) : "";
    if (vouched.empty() || vouched.size() > max_name_bytes)
        return refusal(401, "You are not signed in", "`berth portal` prints a link that signs you in");
    return Errand{{.name = std::string{vouched}}, "", then};
}

Reply Reception::open_session(const Answer& identified, const Request& request, const Place& place) {
    if (identified.status != 200) return as_it_is(identified);
    const User user = user_in(identified);
    const std::string csrf = new_secret();
    const Time now = wall_clock();
    const std::string secret =
        passes_.issue({Pass::Kind::Session, user, now, now + session_lifetime, session_label(request, csrf)}).value();
    log::info(printable(user.name) + " has signed in");
    Reply reply = with({{"user", user.name}, {"csrf", csrf}});
    reply.headers.emplace_back("Set-Cookie",
                               fmt::format("{}={}; Path=/; HttpOnly; SameSite=Strict{}", session_cookie(place), secret,
                                           place.is_secure() ? "; Secure" : ""));
    return reply;
}

Reply Reception::manage_passes(const Request& request, std::string_view route, const Pass& caller, const Place& place) {
    const std::string line = fmt::format("{} {}", request.method, route);
    const std::vector<Pass> tokens = passes_.of(caller.user.uid, Pass::Kind::Token, wall_clock());
    const auto revoke = [&](const Pass& pass) {
        const Result<> revoked = passes_.revoke(pass.id);
        return revoked ? with(Json::object()) : refusal(503, revoked.error().message);
    };
    if (line == "GET /session") return with({{"user", caller.user.name}});
    if (line == "DELETE /session") {
        Reply reply = revoke(caller);
        reply.headers.emplace_back("Set-Cookie", fmt::format("{}=; Path=/; Max-Age=0{}", session_cookie(place),
                                                             place.is_secure() ? "; Secure" : ""));
        return reply;
    }
    if (line == "POST /tokens") {
        if (tokens.size() == Passes::most_of_a_kind)
            return refusal(409, fmt::format("You have {} tokens", tokens.size()), "revoke one first");
        return make_token(request, caller);
    }
    Json listed = Json::array();
    for (const Pass& token : tokens) {
        if (line == "DELETE /tokens/" + public_id(token)) return revoke(token);
        listed.push_back(describe_token(token));
    }
    return line == "GET /tokens" ? with(listed) : refusal(404, "There is no such token");
}

Reply Reception::make_token(const Request& request, const Pass& caller) {
    // Or revoking a token that had leaked would not be enough.
    if (caller.kind != Pass::Kind::Session) return refusal(403, "A token cannot make another", "sign in to the portal");
    if (!new_tokens_.allows(caller.user.name)) return too_often(new_tokens_);
    const Json form = object_in(request);
    const std::string name = text_in(form, "name");
    const Json days = form.value("days", Json(90));
    if (trim(name).empty() || name.size() > max_name_bytes)
        return refusal(400, fmt::format("A token needs a name of up to {} bytes", max_name_bytes));
    if (!days.is_number_integer() || days < 1 || days > 365) return refusal(400, "A token lasts from 1 to 365 days");

    const Time now = wall_clock();
    const Result<std::string> secret =
        passes_.issue({Pass::Kind::Token, caller.user, now, now + std::chrono::days{days.get<int>()}, name});
    if (!secret) return refusal(503, secret.error().message);
    Json made = describe_token(*passes_.find(Pass::Kind::Token, *secret, now));
    made["secret"] = *secret;
    return with(made);
}

}  // namespace berth::portal
