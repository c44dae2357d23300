#include "hardware/survey.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>

#include <hwloc.h>

#include "base/fd.h"
#include "base/process.h"
#include "hardware/names.h"

namespace berth {
namespace {

constexpr unsigned seconds_for_nvml = 25;

/// hwloc puts these on the package or, if there is none, on the machine.
const char* attribute(hwloc_obj_t object, const char* name) {
    for (; object != nullptr; object = object->parent) {
        if (const char* const value = hwloc_obj_get_info_by_name(object, name)) return value;
    }
    return "";
}

std::string_view generation_at(hwloc_obj_t thread) {
    const auto number = [&](const char* name) -> unsigned { return std::strtoul(attribute(thread, name), nullptr, 0); };
    if (const std::string_view implementer = attribute(thread, "CPUImplementer"); !implementer.empty())
        return generation_of({.vendor = implementer, .model = number("CPUPart")});
    return generation_of(
        {attribute(thread, "CPUVendor"), number("CPUFamilyNumber"), number("CPUModelNumber"), number("CPUStepping")});
}

}  // namespace

Result<proto::Hardware> find_processors() {
    hwloc_topology_t topology = nullptr;
    if (hwloc_topology_init(&topology) != 0) return fail_errno("hwloc cannot start");
    const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> owner{topology, hwloc_topology_destroy};
    if (hwloc_topology_load(topology) != 0) return fail_errno("hwloc cannot describe this machine");

    proto::Hardware hardware;
    const hwloc_obj* last_core = nullptr;
    for (hwloc_obj_t thread = nullptr; (thread = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, thread));) {
        const hwloc_obj* const core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, thread);
        if (core == nullptr || core != std::exchange(last_core, core)) {
            const hwloc_obj* const socket = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_PACKAGE, thread);
            hardware.add_cores()->set_socket(socket != nullptr ? socket->logical_index : 0);
        }
        hardware.mutable_cores()->rbegin()->add_threads(thread->os_index);
    }
    hardware.set_generation(std::string{generation_at(hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0))});
    // Not hwloc's sum, which can be less. Sites have their RealMemory from Slurm, which counts this way.
    hardware.set_memory(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE) >> 20);
    return hardware;
}

Result<> print_survey() {
    // Its plugins find only devices, and would load the GPUs' drivers to do it.
    ::setenv("HWLOC_PLUGINS_PATH", "", 1);
    proto::Hardware processors = BERTH_TRY(find_processors());
    processors.set_gpu_fault("NVML hangs");
    BERTH_TRY(write_all(STDOUT_FILENO, processors.SerializeAsString()));
    ::alarm(seconds_for_nvml);
    return write_all(STDOUT_FILENO, find_gpus().SerializeAsString());
}

Result<proto::Hardware> run_survey() {
    Pipe pipe = BERTH_TRY(make_pipe());
    const pid_t child = BERTH_TRY(spawn({"berthd", "survey"}, {STDIN_FILENO, pipe.writer.get(), STDERR_FILENO}));
    pipe.writer = Fd{};
    const Result<std::string> output = read_all(pipe.reader.get(), 16 << 20);
    ::waitpid(child, nullptr, 0);
    proto::Hardware hardware;
    if (!output || !hardware.ParseFromString(*output) || hardware.cores().empty())
        return fail("this machine's hardware cannot be read");
    return hardware;
}

}  // namespace berth
