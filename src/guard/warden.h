/// The guard's rounds: it looks, kills what must go, and tells the user. Any of that may block.
#pragma once

#include <functional>

#include "guard/tally.h"
#include "model/job.h"

namespace berth::guard {

/// Memory can run out this fast. A census is taken far less often.
inline constexpr std::chrono::milliseconds between_patrols{250};

struct Arrest {
    Identity user;
    Offence offence;
};

class Warden {
public:
    /// `identify` asks the name service.
    Warden(std::string host, std::function<Identity(Uid)> identify)
        : host_{std::move(host)}, identify_{std::move(identify)} {}

    Result<std::vector<Arrest>> patrol(const GuardRules& rules, HostRole role);

private:
    Arrest deal_with(const Finding& finding, const GuardRules& rules) const;

    std::string host_;
    std::function<Identity(Uid)> identify_;
    Tally tally_;
    std::chrono::steady_clock::time_point last_census_;
};

/// Writes whole lines to each terminal that the user has on this host, and waits a moment at most for any.
void tell_terminals(Uid user, std::string_view text);

}  // namespace berth::guard
