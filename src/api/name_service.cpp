#include "api/name_service.h"

#include <grp.h>
#include <pwd.h>

#include "api/state_dir.h"

namespace berth {
namespace {

constexpr gid_t no_group = 65534;

/// Calls `getpwuid_r` or one of its kind with as much room as it needs. The record's text is in `room`.
template <class Record, class Id>
std::optional<Record> find(int (*get)(Id, Record*, char*, std::size_t, Record**), Id id, std::string& room) {
    Record record{};
    Record* found = nullptr;
    while (get(id, &record, room.data(), room.size(), &found) == ERANGE) room.resize(2 * room.size() + 1024);
    return found != nullptr ? std::optional{record} : std::nullopt;
}

std::string group_name(gid_t gid) {
    std::string room(4096, '\0');
    const auto record = find(::getgrgid_r, gid, room);
    return record ? record->gr_name : std::to_string(gid);
}

}  // namespace

// A user whom the name service does not know, as in many a container, goes by their number.
Identity identify(Uid uid, std::optional<Gid> gid) {
    std::string room(4096, '\0');
    const auto user = find(::getpwuid_r, std::to_underlying(uid), room);
    const gid_t own_group = gid ? std::to_underlying(*gid) : user ? user->pw_gid : no_group;
    Identity identity{uid, Gid{own_group}, std::to_string(std::to_underlying(uid)), group_name(own_group)};
    identity.home = "/";
    identity.shell = "/bin/sh";
    identity.host = real_hostname();

    std::vector<gid_t> groups{own_group};
    if (user) {
        identity.user = user->pw_name;
        identity.home = user->pw_dir;
        if (*user->pw_shell != '\0') identity.shell = user->pw_shell;
        int count = 64;
        do {
            groups.resize(count);
        } while (::getgrouplist(user->pw_name, own_group, groups.data(), &count) < 0);
        groups.resize(count);
    }
    for (const gid_t group : groups) {
        identity.group_ids.push_back(Gid{group});
        identity.group_names.push_back(group_name(group));
    }
    return identity;
}

std::optional<Uid> uid_of(const std::string& user) {
    std::string room(4096, '\0');
    const auto record = find(::getpwnam_r, user.c_str(), room);
    return record ? std::optional{Uid{record->pw_uid}} : std::nullopt;
}

}  // namespace berth
