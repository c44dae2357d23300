/// The directives of PBS and LSF, which Slurm's sbatch reads too.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace berth {

inline constexpr std::string_view pbs_prefix = "#PBS";
inline constexpr std::string_view lsf_prefix = "#BSUB";

/// The words of such a directive, as sbatch's own options. One that has no counterpart is refused by name.
Result<std::vector<std::string>> translate_directive(std::string_view prefix, std::vector<std::string> words);

}  // namespace berth
