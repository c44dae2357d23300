/// Where the controllers are, and what only they need to know.
#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "base/time.h"

namespace berth {

struct ControllerHost {
    std::string name;  // Up to the first dot.
    std::string address;
};

struct Headquarters {
    /// As slurm.conf lists them. Without a shared store, only the first.
    std::vector<ControllerHost> controllers;
    std::string store_url;  // Of a PostgreSQL database. Empty for a file in the state folder.
    Duration certificate_lifetime = std::chrono::days{90};
};

namespace config {

/// "NAME" or "NAME(ADDRESS)".
Result<ControllerHost> parse_controller_host(std::string_view text);

Result<std::string> parse_store_url(std::string_view text);

}  // namespace config
}  // namespace berth
