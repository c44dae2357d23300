#include "core/effects.h"

namespace berth {

Outgoing answer(Channel channel, const proto::Reply& reply) {
    Outgoing outgoing{channel.agent};
    proto::Answer& message = *outgoing.message.mutable_answer();
    message.set_channel(channel.number);
    message.set_more(reply.more());
    reply.SerializeToString(message.mutable_reply());
    return outgoing;
}

}  // namespace berth
