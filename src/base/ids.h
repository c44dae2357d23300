/// Numbers that name things. Each is a type of its own, and fmt prints it as its number.
#pragma once

#include <cstdint>
#include <utility>

namespace berth {

enum class JobId : std::uint32_t {};
/// Counts a job's steps from zero.
enum class StepId : std::uint32_t {};
enum class Uid : std::uint32_t { Root = 0, Nobody = 65534 };
enum class Gid : std::uint32_t { Nobody = 65534 };

/// A place in `Site::nodes`. It means nothing under another Site, so it is never stored or sent.
enum class NodeIndex : std::uint32_t {};
/// A place in `Site::partitions`, with the same caveat.
enum class PartitionIndex : std::uint32_t {};

constexpr std::uint32_t format_as(JobId id) { return std::to_underlying(id); }
constexpr std::uint32_t format_as(StepId id) { return std::to_underlying(id); }
constexpr std::uint32_t format_as(Uid id) { return std::to_underlying(id); }
constexpr std::uint32_t format_as(Gid id) { return std::to_underlying(id); }

}  // namespace berth
