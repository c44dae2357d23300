/// Submissions' scripts and environments, in the tables `submissions`, `contents` and `retirements`.
#pragma once

#include "model/records.h"
#include "proto/job.pb.h"
#include "store/database.h"

namespace berth {

Result<> write_payloads(Database& database, Time now, const Changes& changes);

/// `payload` is filled by the next flush, unless it has been swept.
Result<> ask_for_payload(Database& database, JobId submission, proto::Payload& payload);

/// Deletes some of those whose jobs had all ended before `cutoff`. Returns whether there may be more.
Result<bool> sweep_payloads(Database& database, Time cutoff);

}  // namespace berth
