/// The ways that srun can start an MPI program.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace berth {

enum class Mpi : std::uint8_t { None, Pmix, List };

/// A value of --mpi or MpiDefault.
inline std::optional<Mpi> parse_mpi(std::string_view name) {
    if (name == "pmix" || name.starts_with("pmix_v")) return Mpi::Pmix;
    return name.empty() || name == "none" ? std::optional{Mpi::None} : std::nullopt;
}

}  // namespace berth
