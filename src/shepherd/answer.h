/// The one message that a caller has attached to ask for.
#pragma once

#include <unistd.h>

#include "api/convert.h"
#include "api/link.h"

namespace berth {

inline void send_answer(const Fd& caller, const Message& message) {
    Link link;
    link.connect(Fd{::dup(caller.get())});
    link.send(message);
    link.write();
}

template <class Wire>
void send_answer_as(const Fd& caller, const auto& value) {
    Wire message;
    encode(value, message);
    send_answer(caller, message);
}

}  // namespace berth
