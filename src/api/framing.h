/// Messages on a stream socket: four bytes of length, least significant first, then the message.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"

namespace google::protobuf {
class MessageLite;
}

namespace berth {

using Message = google::protobuf::MessageLite;

inline constexpr std::size_t frame_header_bytes = 4;

/// The most that a command may send: the largest script and environment, and room for the rest.
inline constexpr std::size_t max_request_frame = 12 << 20;
/// The most that Berth's own programs send each other.
inline constexpr std::size_t max_frame = 64 << 20;

void append_frame(std::string& out, std::string_view body);
void append_frame(std::string& out, const Message& message);

/// The length that the header at the start of `bytes` announces, once all of it has arrived.
std::optional<std::size_t> frame_length(std::string_view bytes);

bool parse_message(std::string_view body, Message& message);

/// Sends on a blocking socket. A peer that has gone is an error, not a SIGPIPE.
Result<> send_bytes(int socket, std::string_view bytes);
Result<> send_message(int socket, const Message& message);

/// Receives on a blocking socket, and reads no further than the message's end.
Result<> receive_message(int socket, Message& message, std::string& buffer);

}  // namespace berth
