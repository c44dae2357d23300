/// One request of the portal's API. A process that is the user answers it, so it can do only what their commands could.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "api/client.h"
#include "model/portal.h"

namespace berth::webapi {

using Json = nlohmann::json;

struct Call {
    std::string id;  // What the route's "{id}" stands for.
    std::map<std::string, std::string> query;
    Json body;        // An object.
    int portal = -1;  // The socket to it.
    std::string user;
    std::string home;
    Client client{StateDir::find(), 5s};

    /// A parameter of the query. One that is not there is the first of `choices`, which are as in "mine|all".
    Verdict<std::string> choice(const std::string& name, std::string_view choices) const;
    Verdict<std::int64_t> number(const std::string& name, std::int64_t by_default, std::int64_t most) const;

    /// The settings of the portal.
    Verdict<PortalRules> rules();
};

/// For what is the caller's mistake.
inline std::unexpected<Refusal> bad_input(std::string what, std::string way_out = {}) {
    return refuse(Denial::BadRequest, std::move(what), std::move(way_out));
}

/// Null for what is unset, and for no time limit.
Json to_json(const std::optional<Time>& time);
Json to_json(Duration limit);

/// Nothing at the end of the input, or if it is longer than `most`.
std::optional<std::string> read_frame(int socket, std::size_t most);

/// Runs a program with this process's environment, and returns what it printed on both streams if it succeeded.
Result<std::string> output_of(std::vector<std::string> command);

}  // namespace berth::webapi
