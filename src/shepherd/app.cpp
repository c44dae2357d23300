#include "shepherd/app.h"

#include <fcntl.h>
#include <sys/fsuid.h>
#include <unistd.h>

#include <filesystem>

#include <fmt/core.h>

#include "api/link.h"
#include "api/unix_socket.h"
#include "base/pump.h"
#include "proto/tasks.pb.h"

namespace berth {

// With the owner's rights to files, since they may have put anything there.
AppSocket::~AppSocket() {
    if (!is_prepared()) return;
    std::error_code left;
    ::setfsuid(owner_);
    std::filesystem::remove_all(folder_, left);
    ::setfsuid(::geteuid());
}

Result<> AppSocket::prepare(const Job& job, Payload& payload) {
    // Not in the state folder, whose path may be too long for another program's socket.
    std::string folder = "/tmp/berth-app-XXXXXX";
    if (::mkdtemp(folder.data()) == nullptr) return fail_errno("cannot make a folder for an app in /tmp");
    folder_ = folder;
    if (::chown(folder.c_str(), std::to_underlying(job.owner().uid), -1) != 0) return fail_errno(folder);
    owner_ = std::to_underlying(job.owner().uid);
    payload.environment += fmt::format("BERTH_APP_SOCKET={}{}BERTH_APP_PATH=/app/{}/{}", path(), '\0', job.id, '\0');
    return {};
}

Result<> AppSocket::admit(const Assignment& assignment, const Fd& caller, bool connects) const {
    const auto carry = [&](Fd own_caller) {
        const Result<Fd> app = connects ? connect_unix(path()) : open_file(path(), O_PATH);
        if (!app)
            std::ignore = send_bytes(own_caller.get(), refusal_segment({Denial::NotYet, "the app is still starting"}));
        else if (send_message(own_caller.get(), proto::Segment{}) && connects)
            pump_both_ways(own_caller.get(), app->get());
        return ChildExit{};
    };
    BERTH_TRY(fork_as_owner(assignment, assignment.job.run->batch_host, carry, caller.get()));
    return {};
}

}  // namespace berth
