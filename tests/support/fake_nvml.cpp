/// A stand-in for libnvidia-ml.so.1. Its GPUs are the lines of a file, which BERTH_FAKE_GPUS may name: each has a
/// minor number and a name, or "lost" for one that has fallen off its bus. Without the file, there is no driver.

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

namespace {

struct Gpu {
    unsigned minor = 0;
    std::string name;
};

enum Status { Success = 0, InvalidArgument = 2, DriverNotLoaded = 9, GpuIsLost = 15 };

std::vector<Gpu> gpus;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

Status nvmlInit_v2() {
    const char* const path = std::getenv("BERTH_FAKE_GPUS");
    std::ifstream file{path != nullptr ? path : "/var/lib/fake-gpus"};
    if (!file) return DriverNotLoaded;
    for (Gpu gpu; file >> gpu.minor >> std::ws && std::getline(file, gpu.name);) gpus.push_back(gpu);
    return Success;
}

Status nvmlShutdown() {
    gpus.clear();
    return Success;
}

const char* nvmlErrorString(Status status) {
    return status == DriverNotLoaded ? "Driver Not Loaded" : status == GpuIsLost ? "GPU is lost" : "Invalid Argument";
}

Status nvmlDeviceGetCount_v2(unsigned* count) {
    *count = gpus.size();
    return Success;
}

Status nvmlDeviceGetHandleByIndex_v2(unsigned index, const Gpu** device) {
    if (index >= gpus.size()) return InvalidArgument;
    *device = &gpus[index];
    return gpus[index].name == "lost" ? GpuIsLost : Success;
}

Status nvmlDeviceGetName(const Gpu* device, char* name, unsigned length) {
    std::snprintf(name, length, "%s", device->name.c_str());
    return Success;
}

Status nvmlDeviceGetMinorNumber(const Gpu* device, unsigned* minor) {
    *minor = device->minor;
    return Success;
}
}
// NOLINTEND(readability-identifier-naming)
