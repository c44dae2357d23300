#include "model/policy.h"

namespace berth {

std::string_view to_string(PreemptMode mode) {
    if (mode == PreemptMode::Off) return "OFF";
    return mode == PreemptMode::Cancel ? "CANCEL" : "REQUEUE";
}

}  // namespace berth
