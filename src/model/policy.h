/// How a site shares itself out: priority, preemption and privacy.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"
#include "model/quantities.h"

namespace berth {

enum class ResetPeriod : std::uint8_t { Never, Daily, Weekly, Monthly, Quarterly, Yearly };

/// How past use is forgotten.
struct Decay {
    Duration half_life = std::chrono::days{7};  // Zero for never.
    ResetPeriod reset = ResetPeriod::Never;
};

struct PriorityPolicy {
    bool multifactor = false;  // Otherwise first come, first served, shifted by --nice.
    std::uint32_t age_weight = 0;
    std::uint32_t association_weight = 0;
    std::uint32_t fair_share_weight = 0;
    std::uint32_t size_weight = 0;
    std::uint32_t partition_weight = 0;
    std::uint32_t qos_weight = 0;
    Quantities tres_weights;

    Duration max_age = std::chrono::days{7};
    bool accrues_always = false;  // A job ages from its submission, even while it is held.
    bool favour_small = false;
    bool size_is_relative_to_time = false;

    // Each of these factors is otherwise a part of the highest.
    bool raw_association_factor = false;
    bool raw_partition_factor = false;
    bool raw_qos_factor = false;
    bool raw_tres_factors = false;

    bool bills_largest = false;       // MAX_TRES.
    bool classic_fair_share = false;  // NO_FAIR_TREE.
    std::uint32_t dampening = 1;      // Of the classic factor.
    Duration period = 5min;           // Fair share is never staler than this.
};

/// What becomes of a job that is preempted. The numbers are stored.
enum class PreemptMode : std::uint8_t { Off = 0, Cancel = 1, Requeue = 2 };

/// "REQUEUE".
std::string_view to_string(PreemptMode mode);

/// What says who may preempt whom.
enum class PreemptBy : std::uint8_t { Nothing, Partition, Qos };

struct PreemptPolicy {
    PreemptBy by = PreemptBy::Nothing;
    PreemptMode mode = PreemptMode::Off;
    Duration exempt_time{};  // A job runs for this long before it can be preempted.
};

/// PrivateData: what a user may see only of their own.
struct Privacy {
    bool accounts = false;
    bool jobs = false;
    bool nodes = false;
    bool partitions = false;
    bool reservations = false;
    bool usage = false;
    bool users = false;
};

/// AccountingStorageEnforce.
struct Enforcement {
    bool associations = false;
    bool limits = false;
    bool qos = false;
    bool safe = false;  // A job starts only if all of it fits in the minutes that are left, and so is never killed.
};

}  // namespace berth
