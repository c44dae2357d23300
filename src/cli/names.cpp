#include "cli/names.h"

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
    Result<Pipe> output = make_pipe();
    if (!output) return {};
    std::vector<std::string> command{"/usr/bin/getent", "--", database, key};
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, output->writer.get(), STDOUT_FILENO);
    pid_t child = 0;
    const int error =
        ::posix_spawn(&child, command[0].c_str(), &actions, nullptr, pointers_to(command).data(), ::environ);
    ::posix_spawn_file_actions_destroy(&actions);
    output->writer = Fd{};
    if (error != 0) return {};
    const std::string entry = read_all(output->reader.get(), std::string::npos - 1).value_or("");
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

const std::optional<KnownUser>& UserCache::find(const std::string& name) {
    const auto [place, is_new] = users_.try_emplace(name);
    if (is_new) place->second = find_user(name);
    return place->second;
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
