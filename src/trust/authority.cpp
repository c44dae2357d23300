#include "trust/authority.h"

#include <array>
#include <span>

#include <openssl/rand.h>
#include <openssl/x509v3.h>

#include "trust/openssl.h"

namespace berth {
namespace {

using namespace openssl;

struct Extension {
    int kind;
    const char* value;
};

constexpr auto authority_extensions = std::to_array<Extension>({
    {NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
    {NID_key_usage, "critical,keyCertSign"},
    {NID_subject_key_identifier, "hash"},
});

constexpr auto holder_extensions = std::to_array<Extension>({
    {NID_basic_constraints, "critical,CA:FALSE"},
    {NID_key_usage, "critical,digitalSignature"},
    {NID_ext_key_usage, "serverAuth,clientAuth"},
    {NID_authority_key_identifier, "keyid"},
});

Result<Owned<EVP_PKEY>> make_key() {
    Owned<EVP_PKEY> key{EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256")};
    if (!key) return failure("cannot make a key");
    return key;
}

/// It still lacks its subject, its end and its signature.
Result<Owned<X509>> draft_certificate(Time now, EVP_PKEY& key) {
    Owned<X509> draft{X509_new()};
    std::uint64_t serial = 0;
    if (!draft || RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof serial) != 1 ||
        ASN1_INTEGER_set_uint64(X509_get_serialNumber(draft.get()), serial) != 1 ||
        X509_set_version(draft.get(), X509_VERSION_3) != 1 || X509_set_pubkey(draft.get(), &key) != 1) {
        return failure("cannot make a certificate");
    }
    ASN1_TIME_set(X509_getm_notBefore(draft.get()), (now - clock_allowance).time_since_epoch().count());
    return draft;
}

Result<> sign(X509& draft, std::span<const Extension> extensions, X509& issuer, EVP_PKEY& issuer_key) {
    X509V3_CTX context{};
    X509V3_set_ctx(&context, &issuer, &draft, nullptr, nullptr, 0);
    for (const auto& [kind, value] : extensions) {
        X509_EXTENSION* const extension = X509V3_EXT_conf_nid(nullptr, &context, kind, value);
        const bool is_added = extension != nullptr && X509_add_ext(&draft, extension, -1) == 1;
        X509_EXTENSION_free(extension);
        if (!is_added) return failure("cannot make a certificate");
    }
    if (X509_set_issuer_name(&draft, X509_get_subject_name(&issuer)) != 1 ||
        X509_sign(&draft, &issuer_key, EVP_sha256()) <= 0) {
        return failure("cannot sign a certificate");
    }
    return {};
}

}  // namespace

Result<KeyPair> make_key_pair() {
    const Owned<EVP_PKEY> key = BERTH_TRY(make_key());
    std::string der(std::max(0, i2d_PUBKEY(key.get(), nullptr)), '\0');
    auto* end = reinterpret_cast<unsigned char*>(der.data());
    if (der.empty() || i2d_PUBKEY(key.get(), &end) <= 0) return failure("cannot write a key");
    return KeyPair{to_pem(*key), std::move(der)};
}

Result<Authority> Authority::found(Time now) {
    const Owned<EVP_PKEY> key = BERTH_TRY(make_key());
    const Owned<X509> certificate = BERTH_TRY(draft_certificate(now, *key));
    X509_NAME_add_entry_by_NID(X509_get_subject_name(certificate.get()), NID_commonName, MBSTRING_ASC,
                               reinterpret_cast<const unsigned char*>("Berth cluster authority"), -1, -1, 0);
    ASN1_TIME_set(X509_getm_notAfter(certificate.get()), (now + unlimited).time_since_epoch().count());
    BERTH_TRY(sign(*certificate, authority_extensions, *certificate, *key));
    return read(to_pem(*key) + to_pem(*certificate));
}

Result<Authority> Authority::read(std::string pem) {
    BERTH_TRY(read_key(pem));
    std::string pin = fingerprint(*BERTH_TRY(read_certificates(pem)).front());
    return Authority{std::move(pem), std::move(pin)};
}

Result<std::string> Authority::certify(Time now, const Badge& badge, std::string_view public_der) const {
    const auto* next = reinterpret_cast<const unsigned char*>(public_der.data());
    const Owned<EVP_PKEY> key{d2i_PUBKEY(nullptr, &next, std::ssize(public_der))};
    if (!key || EVP_PKEY_is_a(key.get(), "EC") != 1 || EVP_PKEY_get_bits(key.get()) != 256)
        return failure("the key is not one on P-256");

    const Owned<EVP_PKEY> own_key = BERTH_TRY(read_key(pem_));
    const Owned<X509> own = std::move(BERTH_TRY(read_certificates(pem_)).front());
    const Owned<X509> certificate = BERTH_TRY(draft_certificate(now, *key));
    BERTH_TRY(write_badge(badge, *certificate));
    BERTH_TRY(sign(*certificate, holder_extensions, *own, *own_key));
    return to_pem(*certificate) + to_pem(*own);
}

Result<std::string> Authority::make_credentials(Time now, const Badge& badge) const {
    const KeyPair keys = BERTH_TRY(make_key_pair());
    return keys.private_pem + BERTH_TRY(certify(now, badge, keys.public_der));
}

}  // namespace berth
