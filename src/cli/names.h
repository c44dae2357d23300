/// Users and groups, as the host's name service knows them.
///
/// `berth` is linked statically and cannot load that service's modules, so these run getent. That
/// takes milliseconds, and is kept off the common paths.
#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace berth::cli {

struct KnownUser {
    std::string name;
    uid_t uid = 0;
    gid_t gid = 0;
    std::string full_name;
};

std::optional<KnownUser> find_user(const std::string& name_or_number);
/// Any number is a group.
std::optional<gid_t> find_group(const std::string& name_or_number);
std::vector<gid_t> supplementary_groups(const KnownUser& user);

/// For a table, whose rows name the same users again and again.
class UserCache {
public:
    const std::optional<KnownUser>& find(const std::string& name);

private:
    std::map<std::string, std::optional<KnownUser>> users_;
};

}  // namespace berth::cli
