#include "model/accounts.h"

#include <algorithm>

namespace berth {

bool Qos::has(QosFlag flag) const { return std::ranges::find(flags, flag) != flags.end(); }

}  // namespace berth
