/// The file in which an agent keeps its host's roster. Only root can read it.
#pragma once

#include "api/convert.h"
#include "api/framing.h"
#include "api/state_dir.h"
#include "base/fd.h"

namespace berth {

inline Result<Roster> read_roster(const StateDir& dir) {
    proto::Roster message;
    if (!parse_message(BERTH_TRY(read_file(dir.roster(), max_frame)), message))
        return fail(dir.roster() + " is damaged");
    return decoded<Roster>(message);
}

}  // namespace berth
