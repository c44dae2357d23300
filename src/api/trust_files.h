/// The files that make a host a member of a cluster of real hosts. Only the daemons' user can read them.
#pragma once

#include <string>
#include <string_view>

#include "api/state_dir.h"
#include "base/result.h"

namespace berth {

/// What `berth join` reads and hands to berthd, which may be the tokens of many hosts.
inline constexpr std::size_t max_token_bytes = 16 << 20;

class TrustFiles {
public:
    explicit TrustFiles(const StateDir& dir) : folder_{dir.host() + "/trust"} {}

    bool is_member() const;
    /// It was given `berth init`.
    bool has_controller() const;

    /// PEM: this host's key, its certificate and the authority's.
    std::string credentials() const { return folder_ + "/host.pem"; }
    /// The last Directory that the controller sent.
    std::string directory() const { return folder_ + "/directory"; }
    /// On a host that has joined: the address and port at which it did.
    std::string controller() const { return folder_ + "/controller"; }

    /// On a controller's host: the path of slurm.conf.
    std::string configuration() const { return folder_ + "/configuration"; }

private:
    std::string folder_;
};

/// Writes a file of mode 0600, in a folder of mode 0700 if it must make one. A crash leaves the old bytes or the new.
Result<> write_secret(const std::string& path, std::string_view bytes);

}  // namespace berth
