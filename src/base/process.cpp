#include "base/process.h"

#include <grp.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include <fmt/format.h>

#include "base/fd.h"

namespace berth {
namespace {

constexpr std::size_t max_output_bytes = 64 << 20;

}  // namespace

std::string own_folder() {
    std::string path(PATH_MAX, '\0');
    path.resize(std::max<ssize_t>(0, ::readlink("/proc/self/exe", path.data(), path.size())));
    return path.substr(0, path.rfind('/'));
}

std::string_view own_variable(const char* name) {
    const char* const value = std::getenv(name);
    return value != nullptr ? value : "";
}

void raise_descriptor_limit() {
    rlimit limit{};
    if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = limit.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &limit);
}

Result<> become_user(const std::string& name, Uid uid, Gid gid, std::span<const Gid> groups) {
    if (::geteuid() == 0) {
        std::vector<gid_t> numbers;
        numbers.reserve(groups.size());
        for (const Gid group : groups) numbers.push_back(std::to_underlying(group));
        if (::setgroups(numbers.size(), numbers.data()) != 0 || ::setgid(std::to_underlying(gid)) != 0)
            return fail_errno("cannot take the groups of " + name);
    }
    if (::setuid(std::to_underlying(uid)) != 0) return fail_errno("cannot become " + name);
    return {};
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

Result<Finished> run_to_end(const std::string& program, std::vector<std::string> command,
                            std::vector<std::string> environment, std::string_view input) {
    const Fd given = BERTH_TRY(memory_file("input", input));
    Pipe said = BERTH_TRY(make_pipe());
    const pid_t child = BERTH_TRY(spawn(program, std::move(command), std::move(environment),
                                        {given.get(), said.writer.get(), said.writer.get()}));
    said.writer = Fd{};
    std::string output = BERTH_TRY(read_all(said.reader.get(), max_output_bytes));
    int status = 0;
    TEMP_FAILURE_RETRY(::waitpid(child, &status, 0));
    return Finished{std::move(output), status == 0};
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    pointers.reserve(strings.size() + 1);
    for (std::string& string : strings) pointers.push_back(string.data());
    pointers.push_back(nullptr);
    return pointers;
}

}  // namespace berth
