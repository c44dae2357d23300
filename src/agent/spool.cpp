#include "agent/spool.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <random>
#include <thread>

#include <fmt/format.h>

#include "api/framing.h"
#include "api/unix_socket.h"
#include "base/process.h"
#include "base/text.h"
#include "contain/job_cgroup.h"

namespace berth {

Result<Spool> Spool::open(const StateDir& dir) {
    Spool spool{dir};
    const std::string path = dir.spool() + "/name";
    const std::string boot = BERTH_TRY(read_file("/proc/sys/kernel/random/boot_id", 64));
    const std::string known = read_file(path, 128).value_or("");
    if (known.starts_with(boot)) spool.name_ = parse_number<std::uint64_t>(known.substr(boot.size())).value_or(0);
    if (spool.name_ != 0) return spool;

    for (const Slot slot : spool.slots()) {
        if (!spool.marker(slot).has_ending()) spool.clear(slot);
    }
    std::random_device random;
    spool.name_ = std::uniform_int_distribution<std::uint64_t>{1}(random);
    BERTH_TRY(write_file(path, fmt::format("{}{}", boot, spool.name_), 0600));
    return spool;
}

std::vector<proto::Marker> Spool::results_in(const StateDir& dir) {
    const Spool spool{dir};
    std::vector<proto::Marker> results;
    for (const Slot slot : spool.slots()) {
        if (proto::Marker marker = spool.marker(slot); marker.has_ending()) results.push_back(std::move(marker));
    }
    return results;
}

std::vector<Slot> Spool::slots() const {
    std::vector<Slot> found;
    for (const auto& entry : std::filesystem::directory_iterator{dir_.spool()}) {
        const auto number = parse_number<std::uint32_t>(entry.path().stem().native());
        if (number && entry.path().extension() == ".marker") found.push_back(Slot{*number});
    }
    return found;
}

Epoch Spool::epoch() const {
    return Epoch{parse_number<std::uint64_t>(read_file(dir_.spool() + "/epoch", 32).value_or("")).value_or(0)};
}

Result<> Spool::keep(Epoch epoch) const {
    return replace_file(dir_.spool() + "/epoch", fmt::to_string(std::to_underlying(epoch)), 0600);
}

Result<Fd> Spool::hire(Slot slot) const {
    BERTH_TRY(write_file(dir_.marker(slot), "", 0600));
    ::unlink(dir_.script(slot).c_str());
    // Connected before the shepherd starts, so that one whose agent dies at once finds that out.
    const Fd listener = BERTH_TRY(listen_unix(dir_.shepherd_socket(slot), 0600));
    const Fd door = BERTH_TRY(listen_unix(dir_.door(slot), 0600));
    Fd connection = BERTH_TRY(connect(slot));
    BERTH_TRY(spawn({"berth-shepherd", dir_.path(), fmt::to_string(std::to_underlying(slot))},
                    {listener.get(), door.get(), STDERR_FILENO}));
    return connection;
}

Result<Fd> Spool::connect(Slot slot) const { return connect_unix(dir_.shepherd_socket(slot)); }

proto::Marker Spool::marker(Slot slot) const {
    proto::Marker marker;
    const std::string bytes = read_file(dir_.marker(slot), max_frame).value_or("");
    const auto length = frame_length(bytes);
    if (length && !parse_message(std::string_view{bytes}.substr(frame_header_bytes, *length), marker)) marker.Clear();
    return marker;
}

proto::Marker Spool::bury(Slot slot) const {
    proto::Marker last = marker(slot);
    const std::vector<std::string> folders{last.cgroups().begin(), last.cgroups().end()};
    // Rare enough to wait for. Processes that take longer to die have been killed all the same.
    for (int tries = 0; !dissolve_cgroup(folders) && tries < 100; ++tries) std::this_thread::sleep_for(5ms);
    return last;
}

void Spool::clear(Slot slot) const {
    const proto::Marker last = marker(slot);
    dissolve_cgroup(std::vector<std::string>{last.cgroups().begin(), last.cgroups().end()});
    for (const std::string& path : {dir_.script(slot), dir_.shepherd_socket(slot), dir_.door(slot), dir_.marker(slot)})
        ::unlink(path.c_str());
}

}  // namespace berth
