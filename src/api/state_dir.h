/// The folder that holds a cluster's state and sockets, and what is where in it.
#pragma once

#include <string>
#include <string_view>

namespace berth {

class StateDir {
public:
    explicit StateDir(std::string path) : path_{std::move(path)} {}

    /// Where `berth up` puts this user's cluster: BERTH_STATE_DIR, else the system's folder for
    /// root and one in their home for anyone else.
    static StateDir own();

    /// The cluster that commands talk to: BERTH_STATE_DIR, else this user's own if it is up, else the system's.
    static StateDir find();

    const std::string& path() const { return path_; }
    std::string file(std::string_view name) const;
    std::string store() const { return file("store"); }

    /// Hosts may share the folder, so each has a part of its own for its sockets and spool.
    std::string host() const;
    std::string client_socket() const { return host() + "/client.sock"; }
    std::string spool() const { return host() + "/spool"; }
    std::string scripts() const { return host() + "/scripts"; }
    std::string shepherd_socket() const { return spool() + "/agent.sock"; }
    std::string controller_socket() const { return store() + "/controller.sock"; }

private:
    std::string path_;
};

/// This machine's name, up to the first dot.
std::string short_hostname();

}  // namespace berth
