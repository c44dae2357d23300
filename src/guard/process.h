/// A process as the guard sees it.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>

#include "base/ids.h"
#include "base/time.h"

namespace berth::guard {

/// What is cheap to know of every process.
struct Process {
    pid_t pid = 0;
    pid_t parent = 0;
    Uid uid{};
    std::uint64_t birth = 0;  // With `pid`, it tells this process from all others since the host started.
    Seconds own_cpu{};
    Seconds reaped_cpu{};  // Of the children that it has waited for, and of theirs.
    std::int64_t resident_kib = 0;
    bool is_bare_fork = false;  // It still runs its parent's program.
    bool is_at_prompt = false;  // It does job control on a terminal, as any shell at its prompt does.
    bool is_in_foreground = false;
    bool is_shepherd = false;  // This cluster's, so all beneath it is a job.
};

enum class Nature : std::uint8_t {
    Ordinary,
    Exempt,  // Neither counted nor killed.
    Spared,  // An editor, or what carries a session. Counted, and not killed.
    Shell,   // At a user's prompt. Counted, and interrupted in place of being killed.
};

/// What is dear to know, and so is asked only about a user who seems to be over a limit.
class Examiner {
public:
    virtual ~Examiner() = default;

    virtual bool is_exempt(Uid user) = 0;
    virtual Nature nature_of(const Process& process) = 0;
    /// Without files that the kernel can drop, and with only its part of the pages that it shares.
    virtual std::int64_t kib_of(const Process& process) = 0;
};

}  // namespace berth::guard
