/// How a leader and the hosts notice that they have lost each other, where there is a standby to turn to.
#pragma once

#include "base/time.h"

namespace berth {

inline constexpr auto between_pulses = 1s;
/// An agent that hears nothing for so long calls all the controllers again.
inline constexpr auto longest_silence = 3500ms;

/// The most that an agent lets pass between its reports.
inline constexpr auto between_signs_of_life = 2s;
/// A leader that hears no other host for so long makes way. If only its own packets are lost, it goes on hearing
/// them for `longest_silence` first, and the sum must leave time to fail over within ten seconds.
inline constexpr auto longest_solitude = 2 * between_signs_of_life;

}  // namespace berth
