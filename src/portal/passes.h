/// Every secret that the portal has given out, by its digest: none is kept, or compared, as it was given.
#pragma once

#include <map>
#include <vector>

#include "base/fd.h"
#include "base/ids.h"
#include "base/time.h"
#include "portal/answer.h"

namespace berth::portal {

struct Pass {
    enum class Kind : std::uint8_t {
        Link,       // Works once, and becomes a session.
        Session,    // A browser's cookie.
        Token,      // A script's. Only these outlast the portal.
        AppTicket,  // Works once, and becomes an app's cookie.
        App,
    };

    Kind kind = Kind::Link;
    User user;
    Time made;
    Time expires;
    std::string label;   // A token's name, an app's job, or what else a session's requests must show.
    std::string parent;  // The id of the session that it ends with, if any.
    std::string id;
};

std::string new_secret();
std::string id_of_secret(std::string_view secret);

class Passes {
public:
    static constexpr std::size_t most_of_a_kind = 20;  // For each user. The oldest makes room.

    /// `token_file` must stay open, since the portal can open nothing of its own once it has dropped its privilege.
    static Result<Passes> open(const std::string& token_file, Time now);

    /// Returns its secret.
    Result<std::string> issue(Pass pass);
    Result<> revoke(const std::string& id);

    /// Null unless it is of that kind and still good.
    const Pass* find(Pass::Kind kind, std::string_view secret, Time now) const;
    bool is_good(const std::string& id, Time now) const;
    /// The oldest first.
    std::vector<Pass> of(Uid user, Pass::Kind kind, Time now) const;

private:
    Result<> append(std::string_view line) const;

    std::map<std::string, Pass> by_id_;
    Fd token_file_;
};

}  // namespace berth::portal
