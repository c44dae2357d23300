#include "agent/identities.h"

#include "api/convert.h"
#include "api/name_service.h"

namespace berth {
namespace {

constexpr auto lifetime = 5s;

}  // namespace

void Identities::look_up(Uid uid, Gid gid, Receiver receive) {
    Entry& entry = entries_[{uid, gid}];
    if (std::chrono::steady_clock::now() < entry.expires) return receive(entry.identity);
    entry.waiting.push_back(std::move(receive));
    if (entry.waiting.size() > 1) return;
    workers_.run([=] { return identify(uid, gid); },
                 [&entry](const Identity& identity) {
                     entry.identity.Clear();
                     encode(identity, entry.identity);
                     entry.expires = std::chrono::steady_clock::now() + lifetime;
                     for (const Receiver& each : std::exchange(entry.waiting, {})) each(entry.identity);
                 });
}

}  // namespace berth
