#include "cli/names.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/process.h"
#include "base/text.h"

namespace berth::cli {
namespace {

/// Empty if there is no such entry.
std::string get_entry(const char* database, const std::string& key) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) return {};
    const Fd output{ends[0]};
    std::vector<std::string> command{"/usr/bin/getent", "--", database, key};
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child = 0;
    const int error =
        ::posix_spawn(&child, command[0].c_str(), &actions, nullptr, pointers_to(command).data(), ::environ);
    ::posix_spawn_file_actions_destroy(&actions);
    ::close(ends[1]);
    if (error != 0) return {};
    const std::string entry = read_all(output.get(), std::string::npos - 1).value_or("");
    ::waitpid(child, nullptr, 0);
    return std::string{trim(entry)};
}

}  // namespace

std::optional<KnownUser> find_user(const std::string& name_or_number) {
    const std::string entry = get_entry("passwd", name_or_number);
    const auto fields = split(entry, ':');
    if (fields.size() < 4) return std::nullopt;
    const auto uid = parse_number<uid_t>(fields[2]);
    const auto gid = parse_number<gid_t>(fields[3]);
    if (!uid || !gid) return std::nullopt;
    const std::string_view about = fields.size() > 4 ? fields[4] : "";
    return KnownUser{std::string{fields[0]}, *uid, *gid, std::string{about.substr(0, about.find(','))}};
}

std::optional<gid_t> find_group(const std::string& name_or_number) {
    if (const auto number = parse_number<gid_t>(name_or_number)) return number;
    const std::string entry = get_entry("group", name_or_number);
    const auto fields = split(entry, ':');
    return fields.size() < 3 ? std::nullopt : parse_number<gid_t>(fields[2]);
}

std::vector<gid_t> supplementary_groups(const KnownUser& user) {
    const std::string entry = get_entry("initgroups", user.name);
    std::vector<gid_t> groups;
    for (const std::string_view word :
         split(std::string_view{entry}.substr(std::min(entry.size(), user.name.size())), ' ')) {
        if (const auto group = parse_number<gid_t>(word)) groups.push_back(*group);
    }
    return groups;
}

}  // namespace berth::cli
