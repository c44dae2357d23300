/// OpenSSL's objects, owned, for the few files that handle them.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <openssl/types.h>

#include "base/result.h"
#include "trust/badge.h"

namespace berth::openssl {

struct Free {
    void operator()(BIO* buffer) const;
    void operator()(EVP_PKEY* key) const;
    void operator()(X509* certificate) const;
};

template <class T>
using Owned = std::unique_ptr<T, Free>;

/// The reason for this thread's earliest failure, if OpenSSL has one. It forgets them all.
std::string take_error();
/// Fails with "`action`: " and that reason.
std::unexpected<Error> failure(std::string_view action);

/// Both skip what else the PEM text holds.
Result<Owned<EVP_PKEY>> read_key(std::string_view pem);
/// Never empty.
Result<std::vector<Owned<X509>>> read_certificates(std::string_view pem);

std::string to_pem(const EVP_PKEY& key);
std::string to_pem(const X509& certificate);

std::string to_hex(std::string_view bytes);
/// SHA-256, in hexadecimal.
std::string fingerprint(const X509& certificate);

Result<> write_badge(const Badge& badge, X509& certificate);
Result<Badge> read_badge(const X509& certificate);

}  // namespace berth::openssl
