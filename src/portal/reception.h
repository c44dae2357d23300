/// Decides what becomes of each request: who is asking, whether they may, and what to have done in their name.
#pragma once

#include <functional>
#include <variant>

#include "model/portal.h"
#include "portal/http.h"
#include "portal/passes.h"
#include "portal/throttle.h"

namespace berth::portal {

struct Errand {
    Order order;
    std::string input;
    std::function<Reply(const Answer&)> then;
};

/// It lasts for as long as its pass is good and its user has access.
struct Tunnel {
    Order order;
    std::string input;
    std::string pass;
    std::string head;  // For a web app: the request, as the app is to get it. Otherwise the tunnel is a WebSocket.
};

using Plan = std::variant<Reply, Errand, Tunnel>;

class Reception {
public:
    /// The page is in the folder "web" of `programs`. `port` is the one that the portal has got.
    Reception(PortalRules rules, std::string cluster, std::uint16_t port, Passes passes, Fd programs);

    /// Whether it is for a web app, which reads the body itself. It is told from the head alone.
    bool is_passed_on(const Request& head) const;
    /// How long any other's body may be. A stranger's may be only a form.
    std::uint64_t most_body_bytes(const Request& head) const;
    Plan receive(const Request& request);

    /// For `berth portal`, which `caller` has run. The reply's body is the text for it.
    Errand make_link(Uid caller, std::string_view user);

    bool is_good(const std::string& pass) const { return passes_.is_good(pass, wall_clock()); }
    /// The headers that every reply of the portal's own has.
    Headers precautions(const Request& request) const;

private:
    /// Where a request thinks the portal is.
    struct Place {
        std::string origin;
        std::string apps_origin;
        bool is_for_apps = false;

        bool is_secure() const { return origin.starts_with("https:"); }
    };

    std::optional<Place> place_of(const Request& request) const;
    std::string session_cookie(const Place& place) const;
    /// Ties a session to its CSRF secret, and to the user whom the proxy names, if it came that way.
    std::string session_label(const Request& request, std::string_view csrf) const;
    const Pass* authenticate(const Request& request, const Place& place) const;
    Reply serve_file(const Request& request) const;

    // These are in sign_in.cpp.
    Plan sign_in(const Request& request, const Place& place);
    Reply open_session(const Answer& identified, const Request& request, const Place& place);
    Reply manage_passes(const Request& request, std::string_view route, const Pass& caller, const Place& place);
    Reply make_token(const Request& request, const Pass& caller);

    // These are in web_apps.cpp.
    Plan receive_for_app(const Request& request, const Place& place);
    Reply make_app_ticket(const Answer& found, const Pass& session, const Place& place);
    Reply enter_app(const Request& request, const Place& place);

    PortalRules rules_;
    std::string cluster_;
    std::uint16_t port_;
    Passes passes_;
    Fd programs_;
    Throttle by_address_{1000, 10ms};
    Throttle by_user_{200, 50ms};
    Throttle app_requests_{1000, 10ms};
    Throttle new_tokens_{40, 1min};
    Throttle passwords_by_user_{5, 1min};
    Throttle passwords_by_address_{30, 2s};
};

inline constexpr std::string_view api_root = "/api/v1";

/// The frame that berth-api reads.
std::string api_input(std::string_view method, std::string_view target, std::string_view body = {});
inline Order order_for(const User& user, Order::Verb verb = Order::Verb::Api) { return {verb, user.uid, user.name}; }
inline Reply as_it_is(const Answer& answer) { return {answer.status, answer.body}; }
Reply too_often(const Throttle& throttle);

}  // namespace berth::portal
