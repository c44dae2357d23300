#include "shepherd/descendants.h"

#include <dirent.h>

#include <algorithm>
#include <csignal>
#include <memory>

#include <fmt/format.h>

#include "base/fd.h"
#include "base/text.h"

namespace berth {
namespace {

/// The kernel lists children by the thread that made them. A process that has just ended has none.
void add_children(pid_t parent, std::span<const pid_t> spared, std::vector<pid_t>& found) {
    const std::string threads = fmt::format("/proc/{}/task", parent);
    const std::unique_ptr<DIR, int (*)(DIR*)> folder{::opendir(threads.c_str()), ::closedir};
    while (const dirent* const thread = folder ? ::readdir(folder.get()) : nullptr) {
        if (thread->d_name[0] == '.') continue;
        const std::string children =
            read_file(fmt::format("{}/{}/children", threads, thread->d_name), 64 << 20).value_or("");
        for (const std::string_view child : split(children, ' ')) {
            const auto pid = parse_number<pid_t>(child);
            if (pid && std::ranges::count(spared, *pid) == 0) found.push_back(*pid);
        }
    }
}

}  // namespace

std::vector<pid_t> descendants_of(pid_t root, std::span<const pid_t> spared) {
    std::vector<pid_t> found;
    add_children(root, spared, found);
    for (std::size_t next = 0; next < found.size(); ++next) add_children(found[next], {}, found);
    return found;
}

void signal_descendants(pid_t root, int number, std::span<const pid_t> spared) {
    for (const pid_t pid : descendants_of(root, spared)) ::kill(pid, number);
}

}  // namespace berth
