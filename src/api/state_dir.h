/// The folder that holds a cluster's state and sockets, and what is where in it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"

namespace berth {

enum class Daemon : std::uint8_t { Controller, Agent };

constexpr std::string_view format_as(Daemon daemon) { return daemon == Daemon::Controller ? "controller" : "agent"; }

/// Names a shepherd and its files on its host.
enum class Slot : std::uint32_t {};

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
    std::string pid_file(Daemon daemon) const;
    std::string log_file(Daemon daemon) const;

    /// Hosts may share the folder, so each has a part of its own for its sockets and spool.
    std::string host() const;
    /// The same folder, with another host's part in place of this one's.
    StateDir on(std::string host) const;
    std::string client_socket() const { return host() + "/client.sock"; }
    std::string spool() const { return host() + "/spool"; }
    std::string scripts() const { return host() + "/scripts"; }
    std::string roster() const { return spool() + "/roster"; }
    std::string controller_socket() const { return spool() + "/controller.sock"; }
    std::string backup_socket() const { return spool() + "/backup.sock"; }
    /// Locked for as long as the daemon runs.
    std::string lock_file(Daemon daemon) const;

    std::string marker(Slot slot) const;
    std::string shepherd_socket(Slot slot) const;
    /// Where callers attach to the shepherd's job.
    std::string door(Slot slot) const;
    std::string script(Slot slot) const;

private:
    std::string path_;
    std::string host_;  // Empty for this one.
};

/// Makes the cluster's folders, where they are missing.
Result<> make_folders(const StateDir& dir);

/// This machine's name, up to the first dot. A job on an emulated node has that node's host name, so
/// BERTH_HOST tells it the real one.
std::string real_hostname();

}  // namespace berth
