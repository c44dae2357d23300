/// The model's values to and from their messages.
#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/accounts.h"
#include "model/job.h"
#include "model/refusal.h"
#include "model/site.h"
#include "proto/client.pb.h"

namespace berth {

/// Fills an empty `message` from `value`. They have the same name, in `berth` and `berth::proto`.
template <class Value, class Message>
void encode(const Value& value, Message& message);

template <class Value, class Message>
void decode(const Message& message, Value& value);

template <class Value, class Message>
Value decoded(const Message& message) {
    Value value;
    decode(message, value);
    return value;
}

/// For a JobSpec or a JobFiles. It is also left unpacked.
template <class Part>
Packed<Part> pack(Part part);

/// Bytes that are no such message give a blank part.
template <class Part>
Unpacker<Part>& unpacker();

/// The parts of a job that a listing may do without.
struct Projection {
    bool files = true;
    bool shares = true;
    bool steps = false;
};

/// Adds jobs to a message, and what several of them share once.
class JobsEncoder {
public:
    explicit JobsEncoder(proto::Jobs& message, Projection projection = {})
        : message_{message}, projection_{projection} {}

    /// The job's spec and files must outlive the encoder.
    proto::Job& add(const Job& job);

    /// The bytes of what has been added, less the small part that every job has.
    std::size_t bulk() const { return bulk_; }

private:
    using Places = std::unordered_map<std::string_view, std::uint32_t>;

    std::uint32_t place_of(std::string_view part, Places& places,
                           google::protobuf::RepeatedPtrField<std::string>& parts);

    proto::Jobs& message_;
    Projection projection_;
    std::size_t bulk_ = 0;
    Places specs_;
    Places files_;
};

/// Appends the message's jobs to `jobs`.
void decode_jobs(const proto::Jobs& message, std::vector<Job>& jobs);

proto::Reply refusal_reply(const Refusal& refusal);

}  // namespace berth
