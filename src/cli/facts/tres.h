/// Lists of trackable resources, and sizes in the unit that a user asked for.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/job.h"

namespace berth::cli {

/// Each is 1024 of the one before.
enum class SizeUnit : std::uint8_t { Bytes, K, M, G, T, P };

/// What --noconvert and --units say.
struct SizeStyle {
    bool convert = true;
    std::optional<SizeUnit> unit;

    /// "1.50G". The count is in `measured_in`, which is what --noconvert keeps.
    std::string format(std::int64_t count, SizeUnit measured_in) const;
    std::string format(Mebibytes size) const { return format(size.count(), SizeUnit::M); }
};

/// `built_in_tres`, and then the site's own among `tracked`.
std::vector<std::string_view> slurm_tres(std::span<const std::string> tracked);

enum class Billing : std::uint8_t { Shown, Hidden };

/// As squeue and scontrol list them: "cpu=4,mem=10G,node=1,billing=4,gres/gpu=2". What is zero is left out.
std::string format_tres(const Tres& tres, Billing billing = Billing::Shown);

/// As sacct does: "billing=4,cpu=4,gres/gpu=2,mem=10G,node=1".
std::string format_tres_by_name(const Tres& tres, const SizeStyle& sizes, Billing billing = Billing::Shown);

}  // namespace berth::cli
