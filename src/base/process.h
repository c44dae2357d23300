/// Starting programs.
#pragma once

#include <sys/types.h>

#include <array>
#include <string>
#include <vector>

#include "base/result.h"

namespace berth {

/// The folder that holds this program, and with it all of Berth's others.
std::string own_folder();

/// Starts a program of `own_folder` in a session of its own, in "/", with default signals. It gets
/// `descriptors` as its 0, 1 and 2, and no others. Of the environment it gets only the time zone and
/// BERTH_HOST.
Result<pid_t> spawn(std::vector<std::string> command, std::array<int, 3> descriptors);

/// The same for the program at an absolute path, which gets `environment` as well.
Result<pid_t> spawn(const std::string& program, std::vector<std::string> command, std::vector<std::string> environment,
                    std::array<int, 3> descriptors);

/// Pointers to the strings and then a null one, as `execve` takes them.
std::vector<char*> pointers_to(std::vector<std::string>& strings);

}  // namespace berth
