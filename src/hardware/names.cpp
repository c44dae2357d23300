#include "hardware/names.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/text.h"

namespace berth {
namespace {

/// Names the models from `first_model` to `last_model`. The first row that fits counts.
struct Generation {
    std::string_view name;
    std::string_view vendor;
    unsigned family;
    unsigned first_model;
    unsigned last_model = first_model;
    unsigned least_stepping = 0;
};

constexpr std::string_view intel = "GenuineIntel";
constexpr std::string_view amd = "AuthenticAMD";
constexpr std::string_view arm = "0x41";
constexpr std::string_view fujitsu = "0x46";

// clang-format off
constexpr auto generations = std::to_array<Generation>({
    {"sandybridge", intel, 6, 0x2a}, {"sandybridge", intel, 6, 0x2d},
    {"ivybridge", intel, 6, 0x3a}, {"ivybridge", intel, 6, 0x3e},
    {"haswell", intel, 6, 0x3c}, {"haswell", intel, 6, 0x3f}, {"haswell", intel, 6, 0x45, 0x46},
    {"broadwell", intel, 6, 0x3d}, {"broadwell", intel, 6, 0x47}, {"broadwell", intel, 6, 0x4f},
    {"broadwell", intel, 6, 0x56},
    {"cooperlake", intel, 6, 0x55, 0x55, 10},
    {"cascadelake", intel, 6, 0x55, 0x55, 5},
    {"skylake", intel, 6, 0x55}, {"skylake", intel, 6, 0x4e}, {"skylake", intel, 6, 0x5e},
    {"knl", intel, 6, 0x57},
    {"kabylake", intel, 6, 0x8e}, {"kabylake", intel, 6, 0x9e},
    {"cometlake", intel, 6, 0xa5, 0xa6},
    {"icelake", intel, 6, 0x6a}, {"icelake", intel, 6, 0x6c}, {"icelake", intel, 6, 0x7d, 0x7e},
    {"tigerlake", intel, 6, 0x8c, 0x8d},
    {"alderlake", intel, 6, 0x97}, {"alderlake", intel, 6, 0x9a},
    {"raptorlake", intel, 6, 0xb7}, {"raptorlake", intel, 6, 0xba}, {"raptorlake", intel, 6, 0xbf},
    {"sapphirerapids", intel, 6, 0x8f},
    {"emeraldrapids", intel, 6, 0xcf},
    {"graniterapids", intel, 6, 0xad, 0xae},
    {"sierraforest", intel, 6, 0xaf},

    {"zen", amd, 0x17, 0x00, 0x2f},
    {"zen2", amd, 0x17, 0x30, 0xaf},
    {"zen3", amd, 0x19, 0x00, 0x0f}, {"zen3", amd, 0x19, 0x20, 0x5f},
    {"zen4", amd, 0x19, 0x10, 0x1f}, {"zen4", amd, 0x19, 0x60, 0xaf},
    {"zen5", amd, 0x1a, 0x00, 0x4f}, {"zen5", amd, 0x1a, 0x60, 0x7f},

    {"neoverse_n1", arm, 0, 0xd0c}, {"neoverse_v1", arm, 0, 0xd40},
    {"neoverse_n2", arm, 0, 0xd49}, {"neoverse_v2", arm, 0, 0xd4f},
    {"a64fx", fujitsu, 0, 0x001},
});
// clang-format on

constexpr std::array<std::string_view, 5> brands{"NVIDIA", "Tesla", "GeForce", "Quadro", "GRID"};
/// These follow a model's number, and make it another model.
constexpr std::array<std::string_view, 3> suffixes{"Ti", "SUPER", "Ada"};

bool has_digit(std::string_view word) { return word.find_first_of("0123456789") != word.npos; }

}  // namespace

std::string_view generation_of(const Processor& processor) {
    const auto* const row = std::ranges::find_if(generations, [&](const Generation& each) {
        return each.vendor == processor.vendor && each.family == processor.family &&
               each.first_model <= processor.model && processor.model <= each.last_model &&
               each.least_stepping <= processor.stepping;
    });
    return row == generations.end() ? "" : row->name;
}

std::vector<std::string> gpu_features(std::string_view name) {
    std::string words{name};
    std::ranges::replace_if(words, [](unsigned char letter) { return std::isalnum(letter) == 0; }, ' ');
    std::string model;
    std::string_view memory;
    for (const std::string_view word : split(words, ' ')) {
        if (word.ends_with("GB") && has_digit(word)) {
            memory = word.substr(0, word.size() - 1);
        } else if (has_digit(model) ? std::ranges::count(suffixes, word) > 0 : std::ranges::count(brands, word) == 0) {
            model += word;
        }
    }
    if (model.empty()) model = "nvidia";
    if (memory.empty()) return {model};
    return {model, model + '-' + std::string{memory}};
}

}  // namespace berth
