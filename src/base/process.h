/// Starting programs, and what this process has for them to inherit.
#pragma once

#include <sys/types.h>

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.h"
#include "base/result.h"

namespace berth {

/// The folder that holds this program, and with it all of Berth's others.
std::string own_folder();

/// A variable of this process's environment. Empty if it is not set.
std::string_view own_variable(const char* name);

/// As far as the hard limit allows.
void raise_descriptor_limit();

/// For good. Only root takes the groups, and anyone else can become only themselves. `name` is for the error.
Result<> become_user(const std::string& name, Uid uid, Gid gid, std::span<const Gid> groups);

/// Starts a program of `own_folder` in a session of its own, in "/", with default signals. It gets
/// `descriptors` as its 0, 1 and 2, and no others. Of the environment it gets only the time zone and
/// BERTH_HOST.
Result<pid_t> spawn(std::vector<std::string> command, std::array<int, 3> descriptors);

/// The same for the program at an absolute path, which gets `environment` as well.
Result<pid_t> spawn(const std::string& program, std::vector<std::string> command, std::vector<std::string> environment,
                    std::array<int, 3> descriptors);

struct Finished {
    std::string output;  // Both streams.
    bool has_succeeded = false;
};

/// Spawns a program, and waits for the end of it and of its output.
Result<Finished> run_to_end(const std::string& program, std::vector<std::string> command,
                            std::vector<std::string> environment, std::string_view input = {});

/// Pointers to the strings and then a null one, as `execve` takes them.
std::vector<char*> pointers_to(std::vector<std::string>& strings);

}  // namespace berth
