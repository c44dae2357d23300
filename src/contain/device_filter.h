/// Keeps a cgroup's processes from opening certain devices.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "base/result.h"

namespace berth {

struct Device {
    bool is_block = false;
    std::uint32_t major_number = 0;
    std::uint32_t minor_number = 0;

    auto operator<=>(const Device&) const = default;
};

/// Unset if the file is missing or is no device.
std::optional<Device> device_at(const std::string& path);

Result<> forbid_by_list(const std::string& v1_folder, std::span<const Device> devices);
Result<> forbid_by_program(const std::string& v2_folder, std::span<const Device> devices);

}  // namespace berth
