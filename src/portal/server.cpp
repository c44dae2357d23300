#include "portal/server.h"

#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <list>
#include <sstream>

#include <boost/asio/basic_socket_acceptor.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>

#include "api/portal_files.h"
#include "base/text.h"
#include "net/tcp.h"
#include "portal/broker.h"
#include "portal/wire.h"

// A connection that fails throws, and its coroutines end. Each outlives what it is given by reference.
// NOLINTBEGIN(cppcoreguidelines-avoid-reference-coroutine-parameters)
namespace berth::portal {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;
using asio::use_awaitable;
using Acceptor = asio::basic_socket_acceptor<asio::generic::stream_protocol>;
using Clock = std::chrono::steady_clock;
using ErrorCode = boost::system::error_code;

template <class T = void>
using Coroutine = asio::awaitable<T>;

constexpr std::uint32_t max_head_bytes = 32 << 10;
constexpr std::uint32_t max_app_head_bytes = 64 << 10;
constexpr std::size_t max_message_bytes = 1 << 20;
constexpr std::size_t max_answer_bytes = 64 << 20;
constexpr std::uint64_t no_end = std::numeric_limits<std::uint64_t>::max();
constexpr int most_connections = 4096;
constexpr int most_connections_of_a_peer = 512;
constexpr int most_orders_of_a_user = 64;
constexpr auto time_for_a_request = 60s;
constexpr auto time_for_the_first_head = 10s;
constexpr auto between_looks = 250ms;
constexpr auto between_access_checks = 10s;

/// Counts something for as long as it lives.
class Counted {
public:
    Counted(std::map<std::string, int>& counts, std::string key) : counts_{counts}, key_{std::move(key)} {
        ++counts_[key_];
    }
    Counted(const Counted&) = delete;
    ~Counted() {
        if (--counts_[key_] == 0) counts_.erase(key_);
    }

    bool exceeds(int most) const { return counts_[key_] > most; }

private:
    std::map<std::string, int>& counts_;
    std::string key_;
};

/// One connection, and the order that is being carried out for it.
struct Visit {
    Visit(Socket socket, asio::ssl::context* tls) : wire{std::move(socket), tls}, helper{wire.get_executor()} {}

    void end() {
        ErrorCode closed;
        std::ignore = helper.close(closed);
        beast_close_socket(wire);
    }

    Wire wire;
    Socket helper;
    boost::beast::flat_buffer buffer{2 * max_message_bytes};
    std::uint64_t allowance = 0;  // How many more of the browser's bytes a tunnel may carry.
    std::optional<websocket::stream<Wire&>> web_socket;
    Clock::time_point deadline = Clock::now() + time_for_the_first_head;
    std::optional<Tunnel> tunnel;
};
using SharedVisit = std::shared_ptr<Visit>;

Request head_of(const http::request<http::string_body>& message, const std::string& peer) {
    Request request{std::string{message.method_string()}, std::string{message.target()}, {}, "", peer,
                    websocket::is_upgrade(message)};
    for (const auto& field : message) request.headers.emplace_back(field.name_string(), field.value());
    return request;
}

Coroutine<> carry_to_browser(SharedVisit visit) {
    std::vector<char> block(64 << 10);
    while (true) {
        const auto bytes =
            asio::buffer(block, co_await visit->helper.async_read_some(asio::buffer(block), use_awaitable));
        if (visit->web_socket)
            co_await visit->web_socket->async_write(bytes, use_awaitable);
        else
            co_await asio::async_write(visit->wire, bytes, use_awaitable);
    }
}

/// A web app gets only its own request: another on this connection has had no check.
Coroutine<> carry_from_browser(SharedVisit visit) {
    boost::beast::flat_buffer& buffer = visit->buffer;
    while (buffer.size() <= visit->allowance) {
        visit->allowance -= buffer.size();
        buffer.consume(co_await asio::async_write(visit->helper, buffer.data(), use_awaitable));
        if (visit->web_socket)
            co_await visit->web_socket->async_read(buffer, use_awaitable);
        else
            buffer.commit(co_await visit->wire.async_read_some(buffer.prepare(64 << 10), use_awaitable));
    }
}

/// Passes on the head of a web app's answer. Only a switch of protocols that was asked for keeps the connection: a
/// proxy would otherwise use it again, for someone else.
Coroutine<> carry_head(SharedVisit visit, bool may_upgrade) {
    std::string bytes;
    const std::size_t size = co_await asio::async_read_until(
        visit->helper, asio::dynamic_buffer(bytes, max_app_head_bytes), "\r\n\r\n", use_awaitable);
    http::response_parser<http::empty_body> parser;
    parser.header_limit(max_app_head_bytes);
    parser.skip(true);
    ErrorCode error;
    parser.put(asio::buffer(bytes, size), error);
    http::response<http::empty_body>& answer = parser.get();
    const bool upgrades = may_upgrade && answer.result() == http::status::switching_protocols;
    if (error || (answer.result_int() < 200 && !upgrades)) throw boost::system::system_error{http::error::bad_status};
    if (upgrades)
        visit->allowance = no_end;
    else
        answer.set(http::field::connection, "close");
    std::ostringstream head;
    head << answer.base() << std::string_view{bytes}.substr(size);
    bytes = head.str();
    co_await asio::async_write(visit->wire, asio::buffer(bytes), use_awaitable);
}

}  // namespace

class Server::Engine {
public:
    Result<> use_tls(const PortalRules& rules) {
        asio::ssl::context& tls = tls_.emplace(asio::ssl::context::tls_server);
        ::SSL_CTX_set_min_proto_version(tls.native_handle(), TLS1_2_VERSION);
        ErrorCode error;
        if (tls.use_certificate_chain_file(rules.certificate, error))
            return fail(rules.certificate + ": " + error.message());
        if (tls.use_private_key_file(rules.key, asio::ssl::context::pem, error))
            return fail(rules.key + ": " + error.message());
        return {};
    }

    void run(Doors doors, Fd broker, Reception& reception, Uid owner) {
        broker_ = std::move(broker);
        reception_ = &reception;
        owner_ = owner;
        for (Fd& door : doors.browsers) start(listen(std::move(door), Door::Browsers));
        start(listen(std::move(doors.control), Door::Control));
        if (doors.proxy) start(listen(std::move(doors.proxy), Door::Proxy));
        context_.run();
    }

private:
    enum class Door : std::uint8_t { Browsers, Proxy, Control };

    void start(Coroutine<> work, SharedVisit ended_by_it = nullptr) {
        asio::co_spawn(context_, std::move(work), [visit = std::move(ended_by_it)](const std::exception_ptr&) {
            if (visit) visit->end();
        });
    }

    Coroutine<> pause(Clock::duration time) {
        asio::steady_timer timer{context_, time};
        co_await timer.async_wait(use_awaitable);
    }

    Coroutine<> listen(Fd socket, Door door) {
        Acceptor& acceptor =
            acceptors_.emplace_back(context_, asio::generic::stream_protocol{AF_UNIX, 0}, socket.release());
        while (true) {
            ErrorCode error;
            Socket accepted = co_await acceptor.async_accept(asio::redirect_error(use_awaitable, error));
            if (error) {
                co_await pause(between_looks);
                continue;
            }
            const std::string peer = door == Door::Browsers ? peer_address(accepted.native_handle()) : "";
            const auto visit =
                std::make_shared<Visit>(std::move(accepted), door == Door::Browsers && tls_ ? &*tls_ : nullptr);
            start(door == Door::Control ? take_command(visit) : converse(visit, peer), visit);
            start(watch_over(visit), visit);
        }
    }

    /// Returns when the visit has ended, or must.
    Coroutine<> watch_over(SharedVisit visit) {
        Clock::time_point next_check = Clock::now() + between_access_checks;
        while (visit->wire.socket().is_open() &&
               (visit->tunnel ? reception_->is_good(visit->tunnel->pass) : Clock::now() < visit->deadline)) {
            co_await pause(between_looks);
            if (!visit->tunnel || Clock::now() < next_check) continue;
            next_check = Clock::now() + between_access_checks;
            Order order = visit->tunnel->order;
            order.verb = Order::Verb::Identify;
            Socket helper{context_};
            const std::string no_input;
            const Answer answer = co_await ask(helper, order, no_input);
            if (answer.status == 403) co_return;
        }
    }

    /// After a 101, `helper` is the tunnel.
    Coroutine<Answer> ask(Socket& helper, const Order& order, const std::string& input) {
        Answer answer;
        ErrorCode error;
        std::ignore = helper.close(error);
        if (Result<Fd> placed = place_order(broker_, order))
            helper.assign(asio::generic::stream_protocol{AF_UNIX, 0}, placed->release());
        co_await asio::async_write(helper, asio::buffer(input), asio::redirect_error(use_awaitable, error));
        if (order.verb == Order::Verb::Password) std::ignore = helper.shutdown(Socket::shutdown_send, error);

        std::array<char, 4> line{};
        co_await asio::async_read(helper, asio::buffer(line), asio::redirect_error(use_awaitable, error));
        const int status = parse_number<int>({line.data(), line.size() - 1}).value_or(0);
        if (status > 101)
            co_await asio::async_read(helper, asio::dynamic_buffer(answer.body, max_answer_bytes),
                                      asio::redirect_error(use_awaitable, error));
        if (status >= 101 && status < 600 && answer.body.size() < max_answer_bytes)
            answer.status = status;
        else
            answer.body = error_body({"The request could not be carried out",
                                      "it took too long, or the portal's host is short of processes"});
        co_return answer;
    }

    Coroutine<> take_command(SharedVisit visit) {
        ucred caller{};
        socklen_t size = sizeof caller;
        if (::getsockopt(visit->wire.socket().native_handle(), SOL_SOCKET, SO_PEERCRED, &caller, &size) != 0) co_return;
        const Counted counted{connections_, "uid " + std::to_string(caller.uid)};
        if (counted.exceeds(most_orders_of_a_user)) co_return;
        std::string line;
        line.resize(co_await asio::async_read_until(visit->wire.socket(), asio::dynamic_buffer(line, 256), '\n',
                                                    use_awaitable) -
                    1);
        std::string text = "Only whoever started the portal may stop it";
        if (line == portal_stop_word && (Uid{caller.uid} == owner_ || caller.uid == 0)) {
            // An exit closes sockets in no set order, and the caller takes the end of its own to mean that all are
            // shut.
            acceptors_.clear();
            dismiss_broker(broker_);
            std::quick_exit(0);
        }
        if (line.starts_with(portal_link_word)) {
            const Errand errand =
                reception_->make_link(Uid{caller.uid}, trim(std::string_view{line}.substr(portal_link_word.size())));
            const Answer answer = co_await ask(visit->helper, errand.order, errand.input);
            text = errand.then(answer).body;
        }
        co_await asio::async_write(visit->wire.socket(), asio::buffer(text), use_awaitable);
    }

    Coroutine<> converse(SharedVisit visit, std::string peer) {
        const Counted of_all{connections_, "all"};
        const Counted of_peer{connections_, peer};
        // All who come through the proxy, or over loopback, have one address.
        const bool is_shared = peer.empty() || peer == "127.0.0.1" || peer == "::1";
        if (of_all.exceeds(most_connections) || (!is_shared && of_peer.exceeds(most_connections_of_a_peer))) co_return;
        if (visit->wire.tls())
            co_await visit->wire.tls()->async_handshake(asio::ssl::stream_base::server, use_awaitable);
        for (bool goes_on = true; goes_on; visit->deadline = Clock::now() + time_for_a_request)
            goes_on = co_await exchange(visit, peer);
        // Closing with some of a request unread would reset the connection, and the refusal might be lost.
        visit->wire.socket().shutdown(Socket::shutdown_send);
        visit->deadline = Clock::now() + 2s;
        for (std::vector<char> rest(64 << 10);;)
            co_await visit->wire.socket().async_read_some(asio::buffer(rest), use_awaitable);
    }

    /// One request. Returns whether another may follow.
    Coroutine<bool> exchange(SharedVisit visit, const std::string& peer) {
        http::request_parser<http::string_body> parser;
        parser.header_limit(max_head_bytes);
        parser.body_limit(no_end);
        ErrorCode error;
        co_await http::async_read_header(visit->wire, visit->buffer, parser,
                                         asio::redirect_error(use_awaitable, error));
        if (error == http::error::end_of_stream || (error && !parser.got_some())) co_return false;
        visit->deadline = Clock::now() + time_for_a_request;
        Request request = head_of(parser.get(), peer);
        request.length = error ? 0 : parser.content_length().value_or(0);
        const bool is_passed_on = !error && reception_->is_passed_on(request);
        std::optional<Reply> objection;
        if (error == http::error::header_limit ||
            (!is_passed_on && request.length > reception_->most_body_bytes(request)))
            objection = refusal(413, "The request is too large",
                                "a head may take 32 KiB, and a body 5 MiB once you are signed in");
        else if (error)
            objection = refusal(400, "The request is not HTTP");
        else if (parser.get().count(http::field::transfer_encoding) > 0)
            objection = refusal(411, "A request must say how long it is");
        if (!objection && !is_passed_on) {
            co_await http::async_read(visit->wire, visit->buffer, parser, use_awaitable);
            request.body = std::move(parser.get().body());
        }

        Plan plan = objection ? *objection : reception_->receive(request);
        Reply reply;
        if (std::holds_alternative<Reply>(plan)) {
            reply = std::move(std::get<Reply>(plan));
        } else if (const Errand* const errand = std::get_if<Errand>(&plan)) {
            reply = co_await run_errand(*visit, *errand);
        } else {
            reply = co_await run_tunnel(visit, std::get<Tunnel>(plan), parser.get(), request.length);
        }
        const bool goes_on = !objection && !is_passed_on && parser.keep_alive();
        co_await send(*visit, request, std::move(reply), goes_on);
        co_return goes_on;
    }

    Coroutine<Reply> run_errand(Visit& visit, const Errand& errand) {
        const Counted counted{orders_, errand.order.name};
        if (counted.exceeds(most_orders_of_a_user)) co_return too_many_at_once();
        const Answer answer = co_await ask(visit.helper, errand.order, errand.input);
        co_return errand.then(answer);
    }

    /// Returns only a refusal. Otherwise it throws when the tunnel ends.
    Coroutine<Reply> run_tunnel(SharedVisit visit, const Tunnel& tunnel,
                                const http::request<http::string_body>& message, std::uint64_t length) {
        const Counted counted{orders_, tunnel.order.name};
        if (counted.exceeds(most_orders_of_a_user)) co_return too_many_at_once();
        const Answer answer = co_await ask(visit->helper, tunnel.order, tunnel.input);
        if (answer.status != 101) co_return as_it_is(answer);
        visit->tunnel = tunnel;
        if (tunnel.head.empty()) {
            websocket::stream<Wire&>& socket = visit->web_socket.emplace(visit->wire);
            socket.binary(true);
            socket.auto_fragment(false);
            socket.read_message_max(max_message_bytes);
            socket.set_option(websocket::stream_base::timeout{time_for_a_request, 2 * time_for_a_request, true});
            if (std::ranges::count(split_list(message[http::field::sec_websocket_protocol]), "binary") > 0)
                socket.set_option(websocket::stream_base::decorator{choose_binary});
            co_await socket.async_accept(message, use_awaitable);
        } else {
            co_await asio::async_write(visit->helper, asio::buffer(tunnel.head), use_awaitable);
        }
        visit->allowance = visit->web_socket ? no_end : length;
        start(carry_from_browser(visit), visit);
        if (!visit->web_socket) co_await carry_head(visit, websocket::is_upgrade(message));
        co_await carry_to_browser(visit);
        co_return Reply{};
    }

    Coroutine<> send(Visit& visit, const Request& request, Reply reply, bool goes_on) {
        http::response<http::string_body> response{static_cast<http::status>(reply.status), 11};
        for (const auto& [name, value] : reception_->precautions(request)) response.set(name, value);
        for (const auto& [name, value] : reply.headers) response.set(name, value);
        response.set(http::field::content_type, reply.type);
        response.content_length(reply.body.size());
        if (request.method != "HEAD") response.body() = std::move(reply.body);
        response.keep_alive(goes_on);
        co_await http::async_write(visit.wire, response, use_awaitable);
    }

    static void choose_binary(websocket::response_type& response) {
        response.set(http::field::sec_websocket_protocol, "binary");
    }
    static Reply too_many_at_once() {
        return refusal(429, "You have too many requests and connections open", "close a desktop or a terminal");
    }

    std::map<std::string, int> connections_;
    std::map<std::string, int> orders_;  // By user.
    std::optional<asio::ssl::context> tls_;
    Fd broker_;
    Reception* reception_ = nullptr;
    Uid owner_{};
    asio::io_context context_{1};
    std::list<Acceptor> acceptors_;
};
// NOLINTEND(cppcoreguidelines-avoid-reference-coroutine-parameters)

Server::Server() : engine_{std::make_unique<Engine>()} {}
Server::Server(Server&& other) noexcept = default;
Server::~Server() = default;

Result<Server> Server::make(const PortalRules& rules) {
    Server server;
    if (!rules.certificate.empty()) BERTH_TRY(server.engine_->use_tls(rules));
    return server;
}

void Server::run(Doors doors, Fd broker, Reception& reception, Uid owner) {
    engine_->run(std::move(doors), std::move(broker), reception, owner);
}

}  // namespace berth::portal
