#include "net/tls.h"

#include <cstring>

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "base/invariant.h"
#include "trust/openssl.h"

namespace berth {
namespace {

using Settings = std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)>;

Result<Settings> make_settings() {
    Settings settings{SSL_CTX_new(TLS_method()), SSL_CTX_free};
    if (!settings || SSL_CTX_set_min_proto_version(settings.get(), TLS1_3_VERSION) != 1)
        return openssl::failure("cannot set up TLS 1.3");
    SSL_CTX_set_verify(settings.get(), SSL_VERIFY_PEER, nullptr);
    SSL_CTX_set_max_cert_list(settings.get(), TlsSocket::max_greeting_bytes);
    // No session is resumed, so each connection shows a certificate that is valid now.
    SSL_CTX_set_num_tickets(settings.get(), 0);
    SSL_CTX_set_session_cache_mode(settings.get(), SSL_SESS_CACHE_OFF);
    // Every message states its length, so a connection that is cut short cannot pass for a whole one.
    SSL_CTX_set_options(settings.get(), SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_mode(settings.get(),
                     SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER | SSL_MODE_RELEASE_BUFFERS);
    return settings;
}

/// Trusts the one of the peer's certificates that has the pin, and then verifies the peer's as usual.
int verify_by_pin(X509_STORE_CTX* check, void* pin) {
    const STACK_OF(X509)* const shown = X509_STORE_CTX_get0_untrusted(check);
    for (int place = 0; place < sk_X509_num(shown); ++place) {
        X509* const certificate = sk_X509_value(shown, place);
        if (openssl::fingerprint(*certificate) == *static_cast<const std::string*>(pin))
            X509_STORE_add_cert(X509_STORE_CTX_get0_store(check), certificate);
    }
    return X509_verify_cert(check) == 1 ? 1 : 0;
}

std::string describe_distrust(long verdict) {
    switch (verdict) {
        case X509_V_ERR_CERT_HAS_EXPIRED: return "its certificate has expired";
        case X509_V_ERR_CERT_NOT_YET_VALID:
            return "its certificate is not valid yet, so one of the two clocks is wrong";
        case X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN:
        case X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT:
        case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY: return "its certificate is from another authority";
        default: return std::string{"its certificate is not valid: "} + X509_verify_cert_error_string(verdict);
    }
}

}  // namespace

struct TlsContext::Shared {
    Settings settings;
    Badge badge;
    std::string pin;
};

Result<TlsContext> TlsContext::of(std::string_view credentials) {
    const auto key = BERTH_TRY(openssl::read_key(credentials));
    const auto chain = BERTH_TRY(openssl::read_certificates(credentials));
    if (chain.size() != 2) return fail("there must be two certificates, the host's and the authority's");
    Settings settings = BERTH_TRY(make_settings());
    if (SSL_CTX_use_certificate(settings.get(), chain[0].get()) != 1 ||
        SSL_CTX_use_PrivateKey(settings.get(), key.get()) != 1 ||
        SSL_CTX_add1_chain_cert(settings.get(), chain[1].get()) != 1 ||
        X509_STORE_add_cert(SSL_CTX_get_cert_store(settings.get()), chain[1].get()) != 1) {
        return openssl::failure("the key and certificates cannot be used");
    }
    Badge badge = BERTH_TRY(openssl::read_badge(*chain[0]));
    TlsContext context;
    context.shared_ = std::make_shared<Shared>(std::move(settings), std::move(badge));
    return context;
}

Result<TlsContext> TlsContext::pinned_to(std::string pin) {
    TlsContext context;
    context.shared_ = std::make_shared<Shared>(BERTH_TRY(make_settings()));
    context.shared_->pin = std::move(pin);
    SSL_CTX_set_cert_verify_callback(context.shared_->settings.get(), verify_by_pin, &context.shared_->pin);
    return context;
}

const Badge& TlsContext::badge() const { return shared_->badge; }

void TlsSocket::Free::operator()(ssl_st* session) const { SSL_free(session); }

TlsSocket::TlsSocket(Loop& loop, Fd socket, TlsContext context, Side side)
    : Socket{loop, std::move(socket)},
      context_{std::move(context)},
      session_{SSL_new(context_.shared_->settings.get())},
      at_once_{loop} {
    const bool has_memory = session_ && SSL_set_fd(session_.get(), descriptor()) == 1;
    BERTH_ASSERT(has_memory);
    side == Side::Caller ? SSL_set_connect_state(session_.get()) : SSL_set_accept_state(session_.get());
}

bool TlsSocket::may_retry(int result) {
    const int system_error = errno;
    const int error = SSL_get_error(session_.get(), result);
    if (error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE) return true;
    fault_ = openssl::take_error();
    if (const long verdict = SSL_get_verify_result(session_.get()); verdict != X509_V_OK)
        fault_ = describe_distrust(verdict);
    if (fault_.empty())
        fault_ = error == SSL_ERROR_SYSCALL && system_error != 0 ? std::strerror(system_error) : "it hung up";
    return false;
}

void TlsSocket::shake_hands(Then then) {
    ERR_clear_error();
    errno = 0;
    const int result = SSL_do_handshake(session_.get());
    if (result == 1) return then({});
    if (!may_retry(result)) return then(fail(fault_));
    Task again = [this, then = std::move(then)]() mutable { shake_hands(std::move(then)); };
    SSL_want_write(session_.get()) ? when_writable(std::move(again)) : Socket::when_readable(std::move(again));
}

std::optional<Badge> TlsSocket::peer() const {
    const X509* const certificate = SSL_get0_peer_certificate(session_.get());
    if (certificate == nullptr || SSL_get_verify_result(session_.get()) != X509_V_OK) return std::nullopt;
    Result<Badge> badge = openssl::read_badge(*certificate);
    return badge ? std::optional{std::move(*badge)} : std::nullopt;
}

// The socket's buffer is all but empty, so it takes the whole message unless the peer has gone.
void TlsSocket::send_greeting(const Message& message) {
    std::string frame;
    append_frame(frame, message);
    write(frame);
}

void TlsSocket::receive_greeting(Message& message, Then then) {
    while (true) {
        const std::size_t filled = greeting_.size();
        const std::size_t length = frame_length(greeting_).value_or(0);
        if (length > max_greeting_bytes) return then(fail("its first message is too large"));
        if (filled == frame_header_bytes + length) break;
        greeting_.resize(frame_header_bytes + length);
        const Count count = read(std::span{greeting_}.subspan(filled));
        greeting_.resize(filled + count.value_or(0));
        if (!count) return then(fail(fault_));
        if (*count > 0) continue;
        return when_readable(
            [this, &message, then = std::move(then)]() mutable { receive_greeting(message, std::move(then)); });
    }
    const bool is_whole = parse_message(std::exchange(greeting_, {}).substr(frame_header_bytes), message);
    then(is_whole ? Result<>{} : fail("its first message is damaged"));
}

Socket::Count TlsSocket::read(std::span<char> room) {
    std::size_t total = 0;
    ERR_clear_error();
    for (std::size_t count = 0; total < room.size() && !has_ended_; total += count) {
        if (SSL_read_ex(session_.get(), &room[total], room.size() - total, &count) == 1) continue;
        has_ended_ = !may_retry(0);
        break;
    }
    return total == 0 && has_ended_ ? std::nullopt : Count{total};
}

Socket::Count TlsSocket::write(std::string_view bytes) {
    std::size_t total = 0;
    ERR_clear_error();
    for (std::size_t count = 0; total < bytes.size(); total += count) {
        if (SSL_write_ex(session_.get(), &bytes[total], bytes.size() - total, &count) != 1)
            return may_retry(0) ? Count{total} : std::nullopt;
    }
    return total;
}

void TlsSocket::when_readable(Task task) {
    // The kernel knows nothing of the rest of a record that has been decrypted, nor of an end that OpenSSL has met.
    if (has_ended_ || SSL_pending(session_.get()) > 0) return at_once_.set({}, std::move(task));
    Socket::when_readable(std::move(task));
}

}  // namespace berth
