/// What users are told of their offences: the same words on a terminal, by mail and at a login. All is printable.
#pragma once

#include <string>

#include "model/conduct.h"

namespace berth {

/// "3.9 cores for 10:00, against a limit of 1".
std::string describe_use(const Offence& offence);

/// Whole lines: what was killed, what it used, and how to run it as a job.
std::string describe_offence(const Offence& offence);

/// A line on what a repeat would cost.
std::string describe_stakes(const GuardRules& rules);

/// The same for someone whose record is known, or the lines of `describe_revocation`.
std::string describe_standing(const Conduct& conduct, const GuardRules& rules);

std::string describe_revocation(const Conduct& conduct);

}  // namespace berth
