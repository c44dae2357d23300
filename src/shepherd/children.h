/// Waiting for child processes and for signals, in a loop that polls.
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <initializer_list>
#include <string>
#include <vector>

#include "base/fd.h"
#include "model/usage.h"

namespace berth {

struct Death {
    pid_t pid = 0;
    ExitStatus exit;
    rusage used{};
};

struct Harvest {
    std::vector<Death> deaths;
    bool is_any_left = false;
};

/// Reaps every child that has ended.
Harvest reap_children();

/// Waits for one.
ExitStatus await_child(pid_t child);

struct Printed {
    ExitStatus exit;
    std::string text;
};

/// Runs a program to its end, as whoever this process is. It reads nothing.
Result<Printed> run_for_output(const std::string& program, std::vector<std::string> words,
                               std::vector<std::string> environment);

/// Blocks the signals, and returns a descriptor that is readable while one is pending.
Result<Fd> watch_signals(std::initializer_list<int> numbers);
/// Zero if none is.
int take_signal(const Fd& watch);

void block_all_signals();
void unblock_all_signals();

}  // namespace berth
