#include "net/splice.h"

#include <array>

namespace berth {

Splice::Splice(Opened one, Opened other, Task ended)
    : forth_{std::move(one)}, back_{std::move(other)}, ended_{std::move(ended)} {
    forth_.to = back_.from.socket.get();
    back_.to = forth_.from.socket.get();
    flush(forth_);
    flush(back_);
}

void Splice::flush(Way& way) { pass(way, std::exchange(way.from.read, {})); }

void Splice::refill(Way& way) {
    std::array<char, 64 << 10> block;
    if (const Socket::Count count = way.from.socket->read(block)) return pass(way, {block.data(), *count});
    way.to->finish_writing();
    way.is_over = true;
    if (forth_.is_over && back_.is_over) std::exchange(ended_, {})();
}

void Splice::pass(Way& way, std::string_view bytes) {
    // What a peer that has gone cannot take is dropped. The other way then finds its end.
    if (!bytes.empty()) bytes.remove_prefix(way.to->write(bytes).value_or(bytes.size()));
    if (bytes.empty()) return way.from.socket->when_readable([this, &way] { refill(way); });
    way.from.read = bytes;
    way.to->when_writable([this, &way] { flush(way); });
}

}  // namespace berth
