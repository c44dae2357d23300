/// A cluster's certificate authority, and the keys that it vouches for. All are ECDSA keys on P-256.
#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "trust/badge.h"

namespace berth {

/// A certificate is valid from this long before it is made, for hosts whose clocks are behind.
inline constexpr Duration clock_allowance = std::chrono::days{1};

struct KeyPair {
    std::string private_pem;
    std::string public_der;
};

Result<KeyPair> make_key_pair();

class Authority {
public:
    static Result<Authority> found(Time now);
    /// From what `pem` gave.
    static Result<Authority> read(std::string pem);

    /// Its key and certificate.
    const std::string& pem() const { return pem_; }
    /// The fingerprint of its certificate.
    const std::string& pin() const { return pin_; }

    /// In PEM: a certificate for the key, and the authority's own.
    Result<std::string> certify(Time now, const Badge& badge, std::string_view public_der) const;
    /// The same for a new key, which comes first.
    Result<std::string> make_credentials(Time now, const Badge& badge) const;

private:
    Authority(std::string pem, std::string pin) : pem_{std::move(pem)}, pin_{std::move(pin)} {}

    std::string pem_;
    std::string pin_;
};

}  // namespace berth
