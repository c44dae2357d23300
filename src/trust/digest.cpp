#include "trust/digest.h"

#include <openssl/rand.h>
#include <openssl/sha.h>

#include "trust/openssl.h"

namespace berth {

Result<std::string> make_secret(std::size_t size) {
    std::string bytes(size, '\0');
    if (RAND_priv_bytes(reinterpret_cast<unsigned char*>(bytes.data()), static_cast<int>(size)) != 1)
        return openssl::failure("cannot make a secret");
    return openssl::to_hex(bytes);
}

std::string sha256(std::string_view bytes) {
    std::string digest(SHA256_DIGEST_LENGTH, '\0');
    SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
           reinterpret_cast<unsigned char*>(digest.data()));
    return digest;
}

}  // namespace berth
