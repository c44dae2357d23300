#include "webapi/call.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include <fmt/core.h>

#include "api/framing.h"
#include "base/pidfd.h"
#include "base/process.h"
#include "base/text.h"

namespace berth::webapi {
namespace {

constexpr auto time_for_a_program = 10s;

bool read_exactly(int socket, std::string& bytes) {
    return bytes.empty() ||
           TEMP_FAILURE_RETRY(::recv(socket, bytes.data(), bytes.size(), MSG_WAITALL)) == std::ssize(bytes);
}

}  // namespace

Verdict<std::string> Call::choice(const std::string& name, std::string_view choices) const {
    const std::vector<std::string_view> all = split(choices, '|');
    const auto given = query.find(name);
    if (given == query.end()) return std::string{all.front()};
    if (std::ranges::count(all, given->second) == 0)
        return bad_input(fmt::format("{} must be one of {}", name, choices));
    return given->second;
}

Verdict<std::int64_t> Call::number(const std::string& name, std::int64_t by_default, std::int64_t most) const {
    const auto given = query.find(name);
    if (given == query.end()) return by_default;
    const std::int64_t value = parse_number<std::int64_t>(given->second).value_or(-1);
    if (value < 0 || value > most) return bad_input(fmt::format("{} must be a whole number from 0 to {}", name, most));
    return value;
}

Verdict<PortalRules> Call::rules() {
    proto::Request request;
    request.mutable_describe_cluster()->set_with_portal(true);
    return decoded<PortalRules>(BERTH_TRY(client.call(request)).cluster().portal());
}

Json to_json(const std::optional<Time>& time) { return time ? Json(time->time_since_epoch().count()) : Json{}; }
Json to_json(Duration limit) { return limit < unlimited ? Json(limit.count()) : Json{}; }

std::optional<std::string> read_frame(int socket, std::size_t most) {
    std::string bytes(frame_header_bytes, '\0');
    if (!read_exactly(socket, bytes) || frame_length(bytes) > most) return std::nullopt;
    bytes.resize(*frame_length(bytes));
    return read_exactly(socket, bytes) ? std::optional{std::move(bytes)} : std::nullopt;
}

Result<std::string> output_of(std::vector<std::string> command) {
    std::vector<std::string> environment;
    for (char** entry = ::environ; *entry != nullptr; ++entry) environment.emplace_back(*entry);
    // Not a pipe, which a daemon that a login script starts would hold open.
    const Fd output = BERTH_TRY(memory_file("output"));
    const Fd nothing = BERTH_TRY(open_file("/dev/null", O_RDONLY));
    const std::string program = command.front();
    const pid_t child = BERTH_TRY(
        spawn(program, std::move(command), std::move(environment), {nothing.get(), output.get(), output.get()}));
    if (!BERTH_TRY(PidFd::open(child)).ends_within(time_for_a_program)) {
        ::kill(-child, SIGKILL);
        return fail(program + " takes too long");
    }
    int status = 0;
    ::waitpid(child, &status, 0);
    ::lseek(output.get(), 0, SEEK_SET);
    std::string text = BERTH_TRY(read_all(output.get(), 16 << 20));
    if (status != 0) return fail(fmt::format("{} failed: {:.300}", program, trim(text)));
    return text;
}

}  // namespace berth::webapi
