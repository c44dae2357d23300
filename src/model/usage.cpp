#include "model/usage.h"

#include <sys/wait.h>

namespace berth {

ExitStatus ExitStatus::from_wait(int status) {
    if (WIFSIGNALED(status)) return {.signal = static_cast<std::uint32_t>(WTERMSIG(status))};
    return {.code = static_cast<std::uint32_t>(WEXITSTATUS(status))};
}

Usage& Usage::operator+=(const Usage& other) {
    user_cpu += other.user_cpu;
    system_cpu += other.system_cpu;
    total_rss_kib += other.total_rss_kib;
    if (other.max_rss_kib > max_rss_kib || max_rss_node.empty()) {
        max_rss_kib = std::max(max_rss_kib, other.max_rss_kib);
        max_rss_task = other.max_rss_task;
        max_rss_node = other.max_rss_node;
    }
    return *this;
}

}  // namespace berth
