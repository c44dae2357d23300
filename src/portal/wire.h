/// A browser's connection, with TLS or without, as one type: Beast is then compiled once for both.
#pragma once

#include <optional>
#include <utility>

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/beast/core/bind_handler.hpp>
#include <boost/beast/core/role.hpp>

namespace berth::portal {

using Socket = boost::asio::generic::stream_protocol::socket;

class Wire {
public:
    using executor_type = Socket::executor_type;  // NOLINT(readability-identifier-naming)

    /// `tls` is null for none.
    Wire(Socket socket, boost::asio::ssl::context* tls) : socket_{std::move(socket)} {
        if (tls != nullptr) tls_.emplace(socket_, *tls);
    }
    Wire(const Wire&) = delete;

    executor_type get_executor() { return socket_.get_executor(); }
    Socket& socket() { return socket_; }
    auto& tls() { return tls_; }

    template <class Buffers, class Token>
    auto async_read_some(const Buffers& buffers, Token&& token) {
        const auto start = [this](auto handler, boost::asio::mutable_buffer first) {
            tls_ ? tls_->async_read_some(first, std::move(handler))
                 : socket_.async_read_some(first, std::move(handler));
        };
        return boost::asio::async_initiate<Token, Done>(start, token, first_of<boost::asio::mutable_buffer>(buffers));
    }

    template <class Buffers, class Token>
    auto async_write_some(const Buffers& buffers, Token&& token) {
        const auto start = [this](auto handler, const Buffers& all) {
            tls_ ? tls_->async_write_some(all, std::move(handler)) : socket_.async_write_some(all, std::move(handler));
        };
        return boost::asio::async_initiate<Token, Done>(start, token, buffers);
    }

    /// Beast finds these two by their names.
    template <class Handler>
    friend void async_teardown(boost::beast::role_type /*role*/, Wire& wire, Handler&& handler) {
        boost::asio::post(wire.get_executor(), boost::beast::bind_front_handler(std::forward<Handler>(handler),
                                                                                boost::system::error_code{}));
    }
    friend void beast_close_socket(Wire& wire) {
        boost::system::error_code closed;
        std::ignore = wire.socket_.close(closed);
    }

private:
    using Done = void(boost::system::error_code, std::size_t);

    template <class Buffer, class Buffers>
    static Buffer first_of(const Buffers& buffers) {
        for (auto each = boost::asio::buffer_sequence_begin(buffers); each != boost::asio::buffer_sequence_end(buffers);
             ++each) {
            if (const Buffer buffer{*each}; buffer.size() > 0) return buffer;
        }
        return {};
    }

    Socket socket_;
    std::optional<boost::asio::ssl::stream<Socket&>> tls_;
};

}  // namespace berth::portal
