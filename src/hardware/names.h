/// The names under which processors and GPUs are offered as features.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace berth {

/// As x86 has it. On Arm the vendor is the implementer's number, such as "0x41", and the model is the part.
struct Processor {
    std::string_view vendor;
    unsigned family = 0;
    unsigned model = 0;
    unsigned stepping = 0;
};

/// "skylake", "zen3". Empty for one that is not known.
std::string_view generation_of(const Processor& processor);

/// For "Tesla V100-SXM2-16GB", "V100" and "V100-16G". The model comes first, and is always there.
std::vector<std::string> gpu_features(std::string_view name);

}  // namespace berth
