/// Users and groups, as the host's name service knows them.
///
/// `berth` is linked statically and cannot load that service's modules, so these run getent. That
/// takes milliseconds, and is kept off the common paths.
#pragma once

#include <sys/types.h>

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

}  // namespace berth::cli
