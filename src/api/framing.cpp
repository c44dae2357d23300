#include "api/framing.h"

#include <endian.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include <google/protobuf/message_lite.h>

namespace berth {
namespace {

void append_header(std::string& out, std::size_t length) {
    const std::uint32_t header = htole32(length);
    out.append(reinterpret_cast<const char*>(&header), sizeof header);
}

Result<std::string_view> receive_exactly(int socket, std::size_t count, std::string& buffer) {
    if (buffer.size() < count) buffer.resize(count);
    for (std::size_t done = 0; done < count;) {
        const ssize_t got = TEMP_FAILURE_RETRY(::recv(socket, buffer.data() + done, count - done, MSG_WAITALL));
        if (got < 0) return fail_errno("cannot receive");
        if (got == 0) return fail("the connection was closed");
        done += got;
    }
    return std::string_view{buffer}.substr(0, count);
}

}  // namespace

void append_frame(std::string& out, std::string_view body) {
    append_header(out, body.size());
    out += body;
}

void append_frame(std::string& out, const Message& message) {
    const std::size_t length = message.ByteSizeLong();
    append_header(out, length);
    out.resize(out.size() + length);
    message.SerializeWithCachedSizesToArray(reinterpret_cast<std::uint8_t*>(out.data() + out.size() - length));
}

std::optional<std::size_t> frame_length(std::string_view bytes) {
    if (bytes.size() < frame_header_bytes) return std::nullopt;
    std::uint32_t header = 0;
    std::memcpy(&header, bytes.begin(), sizeof header);
    return le32toh(header);
}

bool parse_message(std::string_view body, Message& message) {
    return message.ParseFromArray(body.data(), static_cast<int>(body.size()));
}

Result<> send_bytes(int socket, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t sent = TEMP_FAILURE_RETRY(::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL));
        if (sent < 0) return fail_errno("cannot send");
        bytes.remove_prefix(sent);
    }
    return {};
}

Result<> send_message(int socket, const Message& message) {
    std::string frame;
    append_frame(frame, message);
    return send_bytes(socket, frame);
}

Result<> receive_message(int socket, Message& message, std::string& buffer) {
    const std::size_t length = *frame_length(BERTH_TRY(receive_exactly(socket, frame_header_bytes, buffer)));
    if (length > max_frame) return fail("the message is too large");
    if (!parse_message(BERTH_TRY(receive_exactly(socket, length, buffer)), message))
        return fail("the message is damaged");
    return {};
}

}  // namespace berth
