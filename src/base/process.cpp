#include "base/process.h"

#include <spawn.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <cstring>

#include <fmt/format.h>

namespace berth {

std::string own_folder() {
    std::string path(PATH_MAX, '\0');
    path.resize(std::max<ssize_t>(0, ::readlink("/proc/self/exe", path.data(), path.size())));
    return path.substr(0, path.rfind('/'));
}

Result<pid_t> spawn(std::vector<std::string> command, std::array<int, 3> descriptors) {
    const std::string program = fmt::format("{}/{}", own_folder(), command.front());
    return spawn(program, std::move(command), {}, descriptors);
}

Result<pid_t> spawn(const std::string& program, std::vector<std::string> command, std::vector<std::string> environment,
                    std::array<int, 3> descriptors) {
    for (const char* const name : {"TZ", "BERTH_HOST"}) {
        if (const char* const value = std::getenv(name)) environment.push_back(fmt::format("{}={}", name, value));
    }

    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    for (int number = 0; number < 3; ++number)
        ::posix_spawn_file_actions_adddup2(&actions, descriptors[number], number);
    ::posix_spawn_file_actions_addclosefrom_np(&actions, 3);
    ::posix_spawn_file_actions_addchdir_np(&actions, "/");

    sigset_t all;
    sigset_t none;
    // Not `sigfillset`: it leaves out the two that glibc keeps, which `posix_spawn` would then have ignored.
    std::memset(&all, 0xff, sizeof all);
    ::sigemptyset(&none);
    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    ::posix_spawnattr_setsigdefault(&attributes, &all);
    ::posix_spawnattr_setsigmask(&attributes, &none);
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

    pid_t child = 0;
    const int error = ::posix_spawn(&child, program.c_str(), &actions, &attributes, pointers_to(command).data(),
                                    pointers_to(environment).data());
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&actions);
    if (error == 0) return child;
    errno = error;
    return fail_errno("cannot start " + program);
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    pointers.reserve(strings.size() + 1);
    for (std::string& string : strings) pointers.push_back(string.data());
    pointers.push_back(nullptr);
    return pointers;
}

}  // namespace berth
