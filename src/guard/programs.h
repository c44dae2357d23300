/// Telling what a process is by the file that it runs, since it can give itself any name.
#pragma once

#include <map>
#include <string>

#include "guard/process.h"
#include "model/conduct.h"

namespace berth::guard {

/// The files as they are now. A package's upgrade replaces them, so one of these is not kept for long.
class Programs {
public:
    Programs(const GuardRules& rules, HostRole role);

    Nature nature_of(const Process& process) const;

private:
    void add(const std::string& path, Nature nature);

    std::map<std::pair<dev_t, ino_t>, Nature> by_file_;
    std::map<std::string, Nature> by_path_;  // For a process whose file has been replaced since it started.
};

}  // namespace berth::guard
