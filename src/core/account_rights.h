/// Who may make which change to the accounts.
///
/// An operator may make any but to admin levels, which are for admins. A coordinator may add, change
/// and delete what is beneath an account of theirs, within what that account has itself. A user may
/// choose their own default account.
#pragma once

#include "core/permissions.h"
#include "model/directory.h"
#include "model/refusal.h"

namespace berth {

/// `after` is `before` with the change, and has passed its check.
Verdict<> check_rights(const Caller& caller, const AccountChange& change, const Directory& before,
                       const Directory& after);

}  // namespace berth
