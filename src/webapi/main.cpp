/// berth-api: answers one request that the portal has put on its standard input, a socket. See portal/answer.h.

#include <fcntl.h>
#include <unistd.h>

#include <array>

#include <fmt/core.h>

#include "api/framing.h"
#include "base/process.h"
#include "base/text.h"
#include "webapi/routes.h"

namespace {

using namespace berth;
using namespace berth::webapi;

constexpr unsigned most_seconds = 60;

struct Route {
    std::string_view line;
    Verdict<Json> (*answer)(Call&);
};

constexpr auto routes = std::to_array<Route>({
    {"GET /account", get_account},
    {"GET /disks", get_disks},
    {"GET /apps", get_apps},
    {"POST /apps/{id}/launch", launch_app},
    {"GET /jobs", get_jobs},
    {"POST /jobs", submit_script},
    {"GET /jobs/{id}", get_job},
    {"GET /jobs/{id}/log", get_log},
    {"POST /jobs/{id}/cancel", cancel_job},
    {"POST /jobs/{id}/hold", hold_job},
    {"POST /jobs/{id}/release", release_job},
    {"POST /jobs/{id}/extend", extend_job},
    {"POST /jobs/{id}/open", find_web_app},
    {"GET /cluster", get_cluster},
    {"GET /schedule", get_schedule},
    {"GET /modules", get_modules},
    {"METRICS /", get_metrics},
    {"SOCKET /jobs/{id}/screen", connect_screen},
    {"SOCKET /jobs/{id}/terminal", connect_terminal},
    {"PROXY /jobs/{id}", connect_web_app},
});

std::string unescaped(std::string_view text) {
    std::string plain;
    for (std::size_t place = 0; place < text.size(); ++place) {
        const std::string_view digits = text.substr(place + 1, 2);
        const auto byte =
            text[place] == '%' && digits.size() == 2 ? parse_number<std::uint8_t>(digits, 16) : std::nullopt;
        plain += byte ? static_cast<char>(*byte) : text[place] == '+' ? ' ' : text[place];
        place += byte ? 2 : 0;
    }
    return plain;
}

bool matches(std::string_view pattern, std::string_view line, Call& call) {
    return std::ranges::equal(split(pattern, '/'), split(line, '/'),
                              [&](std::string_view wanted, std::string_view given) {
                                  if (wanted == "{id}") call.id = unescaped(given);
                                  return wanted == "{id}" || wanted == given;
                              });
}

Verdict<Json> answer(int portal) {
    const std::string request = read_frame(portal, max_request_frame).value_or("");
    const std::string_view line = std::string_view{request}.substr(0, request.find('\n'));
    const std::string_view body = std::string_view{request}.substr(std::min(request.size(), line.size() + 1));
    const std::size_t mark = std::min(line.find('?'), line.size());
    Call call{.portal = portal, .user = std::string{own_variable("USER")}, .home = std::string{own_variable("HOME")}};
    for (const std::string_view pair : split(line.substr(std::min(mark + 1, line.size())), '&')) {
        const std::size_t equals = std::min(pair.find('='), pair.size());
        call.query[unescaped(pair.substr(0, equals))] = unescaped(pair.substr(std::min(equals + 1, pair.size())));
    }
    const auto* const route =
        std::ranges::find_if(routes, [&](const Route& each) { return matches(each.line, line.substr(0, mark), call); });
    if (route == routes.end()) return refuse(Denial::NotSupported, "/openapi.yaml lists the routes");
    try {
        call.body = trim(body).empty() ? Json::object() : Json::parse(body);
        if (!call.body.is_object()) return bad_input("the body must be a JSON object");
        return route->answer(call);
    } catch (const Json::exception& fault) {
        return bad_input(fmt::format("the body is not as the route needs: {}", fault.what()));
    }
}

std::pair<int, Error> failure_of(const Refusal& refusal) {
    switch (refusal.denial) {
        case Denial::BadRequest: return {400, {refusal.hint, refusal.preamble}};
        case Denial::Failed:
        case Denial::NotYet: return {409, {refusal.hint}};
        case Denial::NotSupported:
        case Denial::InvalidJobId: return {404, to_error(refusal)};
        case Denial::AccessDenied:
        case Denial::InvalidUser: return {403, to_error(refusal)};
        case Denial::Unavailable:
        case Denial::Interrupted: return {503, {"The cluster does not answer", refusal.hint}};
        default: return {409, to_error(refusal)};
    }
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): only for want of memory.
    ::alarm(most_seconds);
    // A script is read from standard input, as by sbatch.
    const int portal = ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    const Verdict<Json> answered = answer(portal);
    if (answered && answered->is_null()) return 0;
    const auto [status, error] = answered ? std::pair{200, Error{}} : failure_of(answered.error());
    const Json body = answered ? *answered : Json{{"message", error.message}, {"hint", error.hint}};
    const std::string text =
        body.is_string() ? body.get<std::string>() : body.dump(-1, ' ', false, Json::error_handler_t::replace);
    return send_bytes(portal, fmt::format("{}\n{}", status, text)) ? 0 : 1;
}
