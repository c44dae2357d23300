#include "trust/openssl.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <ctime>

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509.h>

#include "base/text.h"

namespace berth::openssl {
namespace {

constexpr std::array<std::string_view, 3> clearance_names{"host", "admin host", "controller"};

Owned<BIO> reader_of(std::string_view bytes) {
    return Owned<BIO>{BIO_new_mem_buf(bytes.data(), static_cast<int>(bytes.size()))};
}

std::string contents_of(BIO* buffer) {
    char* bytes = nullptr;
    const long count = BIO_get_mem_data(buffer, &bytes);
    return {bytes, static_cast<std::size_t>(count)};
}

/// Otherwise OpenSSL would ask on the terminal.
int no_passphrase(char* /*room*/, int /*size*/, int /*is_writing*/, void* /*argument*/) { return -1; }

bool add_to_subject(X509& certificate, int field, std::string_view text) {
    return X509_NAME_add_entry_by_NID(X509_get_subject_name(&certificate), field, MBSTRING_UTF8,
                                      reinterpret_cast<const unsigned char*>(text.data()),
                                      static_cast<int>(text.size()), -1, 0) == 1;
}

std::string from_subject(const X509& certificate, int field) {
    std::array<char, 128> text{};
    X509_NAME_get_text_by_NID(X509_get_subject_name(&certificate), field, text.data(), text.size());
    return text.data();
}

}  // namespace

void Free::operator()(BIO* buffer) const { BIO_free(buffer); }
void Free::operator()(EVP_PKEY* key) const { EVP_PKEY_free(key); }
void Free::operator()(X509* certificate) const { X509_free(certificate); }

std::string take_error() {
    const unsigned long error = ERR_get_error();
    ERR_clear_error();
    const char* const reason =
        ERR_SYSTEM_ERROR(error) ? std::strerror(ERR_GET_REASON(error)) : ERR_reason_error_string(error);
    return error != 0 && reason != nullptr ? reason : "";
}

std::unexpected<Error> failure(std::string_view action) {
    const std::string reason = take_error();
    return fail(fmt::format("{}{}{}", action, reason.empty() ? "" : ": ", reason));
}

Result<Owned<EVP_PKEY>> read_key(std::string_view pem) {
    Owned<EVP_PKEY> key{PEM_read_bio_PrivateKey(reader_of(pem).get(), nullptr, no_passphrase, nullptr)};
    if (!key) return failure("there is no readable key");
    return key;
}

Result<std::vector<Owned<X509>>> read_certificates(std::string_view pem) {
    const Owned<BIO> reader = reader_of(pem);
    std::vector<Owned<X509>> certificates;
    while (X509* const next = PEM_read_bio_X509(reader.get(), nullptr, no_passphrase, nullptr))
        certificates.emplace_back(next);
    if (certificates.empty()) return failure("there is no readable certificate");
    ERR_clear_error();  // The end of the text counts as one.
    return certificates;
}

std::string to_pem(const EVP_PKEY& key) {
    const Owned<BIO> writer{BIO_new(BIO_s_mem())};
    PEM_write_bio_PrivateKey(writer.get(), &key, nullptr, nullptr, 0, nullptr, nullptr);
    return contents_of(writer.get());
}

std::string to_pem(const X509& certificate) {
    const Owned<BIO> writer{BIO_new(BIO_s_mem())};
    PEM_write_bio_X509(writer.get(), &certificate);
    return contents_of(writer.get());
}

std::string to_hex(std::string_view bytes) {
    std::string text;
    for (const unsigned char byte : bytes) text += fmt::format("{:02x}", byte);
    return text;
}

std::string fingerprint(const X509& certificate) {
    std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
    unsigned size = 0;
    X509_digest(&certificate, EVP_sha256(), digest.data(), &size);
    return to_hex({reinterpret_cast<const char*>(digest.data()), size});
}

Result<> write_badge(const Badge& badge, X509& certificate) {
    if (!add_to_subject(certificate, NID_organizationalUnitName,
                        clearance_names.at(std::to_underlying(badge.clearance))) ||
        !add_to_subject(certificate, NID_serialNumber, std::to_string(std::to_underlying(badge.member))) ||
        !add_to_subject(certificate, NID_commonName, badge.host)) {
        return failure("a certificate cannot name " + badge.host);
    }
    ASN1_TIME_set(X509_getm_notAfter(&certificate), badge.expires.time_since_epoch().count());
    return {};
}

Result<Badge> read_badge(const X509& certificate) {
    const auto* const clearance =
        std::ranges::find(clearance_names, from_subject(certificate, NID_organizationalUnitName));
    const auto member = parse_number<std::uint64_t>(from_subject(certificate, NID_serialNumber));
    std::tm expires{};
    if (clearance == clearance_names.end() || !member ||
        ASN1_TIME_to_tm(X509_get0_notAfter(&certificate), &expires) != 1)
        return fail("the certificate is not that of a host");
    return Badge{from_subject(certificate, NID_commonName), static_cast<Clearance>(clearance - clearance_names.begin()),
                 MemberId{*member}, Time{Duration{::timegm(&expires)}}};
}

}  // namespace berth::openssl
