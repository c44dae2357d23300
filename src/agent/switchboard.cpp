#include "agent/switchboard.h"

#include "api/link.h"
#include "api/unix_socket.h"

namespace berth {

void Switchboard::put_through(Opened caller, Uid uid, const proto::Attach& attach) {
    const std::optional<Slot> slot = foreman_.slot_of(Attempt::from(attach.attempt()));
    Result<Fd> door = slot ? connect_unix_at_once(dir_.door(*slot)) : fail("the job is not running on that node");
    if (!door) {
        caller.socket->write(refusal_segment({Denial::NotYet, door.error().message}));
        return;
    }
    proto::Knock knock;
    knock.set_uid(std::to_underlying(uid));
    *knock.mutable_attach() = attach;
    std::string opening;
    append_frame(opening, knock);
    caller.read.insert(0, opening);

    const std::uint64_t id = ++last_splice_;
    splices_.try_emplace(id, std::move(caller), Opened{std::make_unique<Socket>(loop_, std::move(*door))},
                         [this, id] { splices_.erase(id); });
}

}  // namespace berth
