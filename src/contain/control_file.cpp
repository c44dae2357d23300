#include "contain/control_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <fmt/core.h>

#include "base/fd.h"
#include "base/text.h"

namespace berth {

std::string read_control(const std::string& folder, std::string_view name) {
    return std::string{trim(read_file(fmt::format("{}/{}", folder, name), 64 << 20).value_or(""))};
}

Result<> write_control(const std::string& folder, std::string_view name, std::string_view value) {
    const std::string path = fmt::format("{}/{}", folder, name);
    const Fd file = BERTH_TRY(open_file(path, O_WRONLY));
    if (::write(file.get(), value.data(), value.size()) < 0)
        return fail_errno(fmt::format("cannot write {} to {}", value, path));
    return {};
}

bool has_control(const std::string& folder, std::string_view name) {
    return ::access(fmt::format("{}/{}", folder, name).c_str(), F_OK) == 0;
}

std::vector<pid_t> members_of(const std::string& folder) {
    const std::string lines = read_control(folder, "cgroup.procs");
    std::vector<pid_t> members;
    for (const std::string_view line : split(lines, '\n')) {
        if (const pid_t pid = parse_number<pid_t>(line).value_or(0); pid > 0) members.push_back(pid);
    }
    return members;
}

}  // namespace berth
