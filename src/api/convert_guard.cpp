/// The conversions of guard.proto.

#include "api/field_copy.h"
#include "model/conduct.h"

namespace berth {

// clang-format off
BERTH_CONVERT(GuardRules, mode, cpus, memory, window, reserve, strikes, offence_lifetime, exempt_groups,
              exempt_programs, min_uid)
BERTH_CONVERT(Offence, id, host, excess, began, time, cpus, memory, allowed_cpus, allowed_memory, processes, commands,
              rerun, is_enforced, is_strike, is_read)
BERTH_CONVERT(Revocation, time, by, reason)
BERTH_CONVERT(Conduct, uid, user, offences, revocation)
BERTH_CONVERT(Roster, role, guard, admin_group, conducts)
// clang-format on

}  // namespace berth
