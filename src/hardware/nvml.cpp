/// NVIDIA's management library comes with the driver, so it is loaded at run time and the little that Berth
/// calls is declared here.

#include <dlfcn.h>

#include <array>

#include <fmt/core.h>

#include "hardware/survey.h"

namespace berth {
namespace {

using Device = struct Opaque*;
constexpr unsigned max_name_bytes = 96;

class Nvml {
public:
    explicit Nvml(void* library) : library_{library} {}

    /// The arguments must have exactly the types that the function takes.
    template <class... Arguments>
    Result<> call(const char* name, Arguments... arguments) const {
        const auto function = reinterpret_cast<int (*)(Arguments...)>(::dlsym(library_, name));
        const auto describe = reinterpret_cast<const char* (*)(int)>(::dlsym(library_, "nvmlErrorString"));
        if (function == nullptr || describe == nullptr) return fail(fmt::format("NVML lacks {}", name));
        if (const int status = function(arguments...); status != 0)
            return fail(fmt::format("NVML: {}", describe(status)));
        return {};
    }

private:
    void* library_;
};

Result<> add_gpu(const Nvml& nvml, unsigned index, proto::Hardware& hardware) {
    Device device = nullptr;
    std::array<char, max_name_bytes + 1> name{};
    unsigned minor = 0;
    BERTH_TRY(nvml.call("nvmlDeviceGetHandleByIndex_v2", index, &device));
    BERTH_TRY(nvml.call("nvmlDeviceGetName", device, name.data(), max_name_bytes));
    BERTH_TRY(nvml.call("nvmlDeviceGetMinorNumber", device, &minor));
    proto::Hardware::Gpu& gpu = *hardware.add_gpus();
    gpu.set_name(name.data());
    gpu.set_file(fmt::format("/dev/nvidia{}", minor));
    return {};
}

/// A GPU that has failed does not hide the others.
Result<> add_gpus(const char* library, proto::Hardware& hardware) {
    void* const handle = ::dlopen(library, RTLD_LAZY | RTLD_LOCAL);
    if (handle == nullptr) return fail("NVML is not installed");
    const Nvml nvml{handle};
    BERTH_TRY(nvml.call("nvmlInit_v2"));
    unsigned count = 0;
    Result<> outcome = nvml.call("nvmlDeviceGetCount_v2", &count);
    for (unsigned index = 0; index < count; ++index) {
        if (Result<> added = add_gpu(nvml, index, hardware); !added) outcome = std::move(added);
    }
    std::ignore = nvml.call("nvmlShutdown");
    return outcome;
}

}  // namespace

proto::Hardware find_gpus(const char* library) {
    proto::Hardware hardware;
    const Result<> outcome = add_gpus(library, hardware);
    hardware.set_gpu_fault(outcome ? "" : outcome.error().message);
    return hardware;
}

}  // namespace berth
