#include "model/conduct.h"

#include <algorithm>

namespace berth {

std::uint32_t Conduct::strikes() const { return std::ranges::count_if(offences, &Offence::is_strike); }

bool Conduct::expire(Time now, const GuardRules& rules) {
    return std::erase_if(offences, [&](const Offence& each) { return each.time + rules.offence_lifetime <= now; }) > 0;
}

const Conduct* Roster::find(Uid uid) const {
    const auto found = std::ranges::find(conducts, uid, &Conduct::uid);
    return found == conducts.end() ? nullptr : &*found;
}

}  // namespace berth
