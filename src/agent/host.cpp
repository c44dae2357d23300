#include "agent/host.h"

#include <sched.h>
#include <sys/mount.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <fmt/format.h>

#include "api/convert.h"
#include "base/fd.h"
#include "model/node.h"

namespace berth {

proto::HostReport measure_host(Time agent_started) {
    utsname system{};
    struct sysinfo use{};
    ::uname(&system);
    ::sysinfo(&use);
    const HostReport report{
        .architecture = system.machine,
        .operating_system = fmt::format("{} {} {}", system.sysname, system.release, system.version),
        .booted = wall_clock() - Duration{use.uptime},
        .agent_started = agent_started,
        .load_percent = static_cast<std::uint32_t>(100 * use.loads[1] >> SI_LOAD_SHIFT),
        .free_memory = Mebibytes{static_cast<std::int64_t>(use.freeram * use.mem_unit >> 20)},
    };
    proto::HostReport message;
    encode(report, message);
    return message;
}

Result<> EmulatedNames::set(const proto::Welcome& welcome) {
    const std::string own = real_hostname();
    std::string lines;
    for (const std::string& node : welcome.nodes()) {
        if (welcome.is_emulated() && node != own) lines += fmt::format("127.0.0.1 {}\n", node);
    }
    if (::geteuid() != 0 || (lines.empty() && !real_hosts_)) return {};
    if (real_hosts_) return write_file(path_, lines + *real_hosts_, 0644);

    std::string real = BERTH_TRY(read_file("/etc/hosts", 64 << 20));
    BERTH_TRY(write_file(path_, lines + real, 0644));
    // As a slave, the namespace sees the host's later mounts, and the host sees none of its.
    if (::unshare(CLONE_NEWNS) != 0 || ::mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) != 0 ||
        ::mount(path_.c_str(), "/etc/hosts", nullptr, MS_BIND, nullptr) != 0) {
        return fail_errno("jobs cannot resolve the names of emulated nodes");
    }
    real_hosts_ = std::move(real);
    return {};
}

}  // namespace berth
