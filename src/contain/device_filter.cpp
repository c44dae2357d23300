#include "contain/device_filter.h"

#include <fcntl.h>
#include <linux/bpf.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <cstring>
#include <vector>

#include <fmt/core.h>

#include "base/fd.h"
#include "contain/control_file.h"

namespace berth {
namespace {

/// The kernel runs it for each use of a device, with a `bpf_cgroup_dev_ctx` in register 1. It allows by returning 1.
std::vector<bpf_insn> filter_program(std::span<const Device> forbidden) {
    std::vector<bpf_insn> program;
    const auto load = [&](std::uint8_t target, std::int16_t offset) {
        program.push_back({BPF_LDX | BPF_MEM | BPF_W, target, BPF_REG_1, offset, 0});
    };
    const auto skip_unless = [&](std::uint8_t held, std::uint32_t value, std::int16_t count) {
        program.push_back({BPF_JMP | BPF_JNE | BPF_K, held, 0, count, static_cast<std::int32_t>(value)});
    };
    const auto give = [&](std::int32_t verdict) {
        program.push_back({BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, 0, 0, verdict});
        program.push_back({BPF_JMP | BPF_EXIT});
    };
    load(BPF_REG_2, offsetof(bpf_cgroup_dev_ctx, access_type));
    program.push_back({BPF_ALU | BPF_AND | BPF_K, BPF_REG_2, 0, 0, 0xffff});  // The rest is the kind of access.
    load(BPF_REG_3, offsetof(bpf_cgroup_dev_ctx, major));
    load(BPF_REG_4, offsetof(bpf_cgroup_dev_ctx, minor));
    for (const Device& device : forbidden) {
        skip_unless(BPF_REG_2, device.is_block ? BPF_DEVCG_DEV_BLOCK : BPF_DEVCG_DEV_CHAR, 4);
        skip_unless(BPF_REG_3, device.major_number, 3);
        skip_unless(BPF_REG_4, device.minor_number, 2);
        give(0);
    }
    give(1);
    return program;
}

/// The kernel refuses one whose unused bytes are not zero.
bpf_attr blank_request() {
    bpf_attr request;
    std::memset(&request, 0, sizeof request);
    return request;
}

int call_bpf(bpf_cmd command, bpf_attr& request) {
    return static_cast<int>(::syscall(SYS_bpf, command, &request, sizeof request));
}

}  // namespace

std::optional<Device> device_at(const std::string& path) {
    struct stat file{};
    if (::stat(path.c_str(), &file) != 0 || (!S_ISCHR(file.st_mode) && !S_ISBLK(file.st_mode))) return std::nullopt;
    return Device{S_ISBLK(file.st_mode), major(file.st_rdev), minor(file.st_rdev)};
}

Result<> forbid_by_list(const std::string& v1_folder, std::span<const Device> devices) {
    for (const auto& [is_block, major_number, minor_number] : devices) {
        BERTH_TRY(write_control(v1_folder, "devices.deny",
                                fmt::format("{} {}:{} rwm", is_block ? 'b' : 'c', major_number, minor_number)));
    }
    return {};
}

Result<> forbid_by_program(const std::string& v2_folder, std::span<const Device> devices) {
    const std::vector<bpf_insn> instructions = filter_program(devices);
    bpf_attr load = blank_request();
    load.prog_type = BPF_PROG_TYPE_CGROUP_DEVICE;
    load.insns = reinterpret_cast<std::uintptr_t>(instructions.data());
    load.insn_cnt = instructions.size();
    load.license = reinterpret_cast<std::uintptr_t>("Apache-2.0");
    const Fd program{call_bpf(BPF_PROG_LOAD, load)};
    if (!program) return fail_errno("cannot load the device filter");

    const Fd cgroup = BERTH_TRY(open_file(v2_folder, O_RDONLY | O_DIRECTORY));
    bpf_attr attach = blank_request();
    attach.target_fd = cgroup.get();
    attach.attach_bpf_fd = program.get();
    attach.attach_type = BPF_CGROUP_DEVICE;
    attach.attach_flags = BPF_F_ALLOW_MULTI;  // The filters above it hold too, and none below can lift it.
    if (call_bpf(BPF_PROG_ATTACH, attach) != 0) return fail_errno("cannot attach the device filter");
    return {};
}

}  // namespace berth
