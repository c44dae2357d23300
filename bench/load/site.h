/// The cluster and the jobs of the load benchmark.
#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "model/job.h"
#include "proto/agent.pb.h"

namespace berth::load {

enum class Case : std::uint8_t {
    Mixed,   // 1,000 shapes and 5 time limits, drawn at random. One job in twenty takes several whole nodes.
    Shapes,  // No two jobs have one shape.
    Pinned,  // Each job names its node.
    Chains,  // Each job waits for its owner's last.
};

struct Size {
    std::uint32_t nodes = 10'000;
    std::uint32_t jobs = 1'000'000;
    std::uint32_t users = 1000;
};

inline constexpr std::uint32_t first_uid = 20'000;

/// The first of them submits a tenth of the jobs.
Identity user_numbered(std::uint32_t number);
std::string node_numbered(std::uint32_t number);

/// Writes slurm.conf and its siblings, with fair share among 50 accounts. Returns the path of the first.
/// With a PostgreSQL store it also names a standby, though none runs.
std::string write_configuration(const std::string& folder, Size size, const std::string& store_url);
/// Lines for /etc/passwd and /etc/group.
std::pair<std::string, std::string> user_database(Size size);

/// Each job has a name and an argument of its own, and its owner's script and 2 KB of environment.
class Workload {
public:
    Workload(Case kind, Size size);

    /// For the job that will get this id.
    void fill(JobId id, proto::Relayed& relayed);

private:
    struct User {
        proto::Identity identity;
        proto::Request request;
        JobId last_job{};
    };

    void choose_resources(JobId id, proto::ResourceRequest& resources);

    Case kind_;
    Size size_;
    std::vector<User> users_;
    std::mt19937_64 random_{1};
};

}  // namespace berth::load
