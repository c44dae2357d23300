/// The Slurm that Berth answers as.
#pragma once

#include <array>
#include <string_view>

namespace berth {

/// The release of Slurm whose interface Berth keeps.
inline constexpr std::string_view slurm_release = "22.05.8";

/// The resources that Slurm always lists, in its order. Of them, Berth accounts for cpu, mem, node and billing.
inline constexpr std::array<std::string_view, 8> built_in_tres{"cpu",     "mem",     "energy", "node",
                                                               "billing", "fs/disk", "vmem",   "pages"};

}  // namespace berth
