/// The Key=value words of `scontrol update` and `scontrol create`, read into requests. An error holds whole lines.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/keywords.h"
#include "model/job.h"
#include "model/partition.h"
#include "model/reservation.h"
#include "proto/client.pb.h"

namespace berth::cli::scontrol {

struct JobChanges {
    Time now;

    // Which jobs: those of the list, or else those with the name.
    std::optional<std::string> ids;
    std::optional<std::string> name;
    std::vector<std::string> owners;

    proto::ActOnJobs::Update update;
    std::optional<std::uint32_t> cpus;  // NumCPUs, until `share_cpus` has met it.

    /// A request counts CPUs by the task, so a total is shared among the tasks that `job` will have.
    Result<> share_cpus(const Job& job);
};

Result<JobChanges> read_job_changes(Words words, Time now);

Result<proto::UpdateNodes> read_node_changes(Words words);

struct PartitionChanges {
    Partition partition;
    std::optional<std::string> nodes;
    std::vector<std::string> remarks;  // On keys that contradict each other.
};

/// Applies the words to `partition`. They mean what they do in slurm.conf.
Result<PartitionChanges> read_partition_changes(Words words, const Partition& partition);

struct ReservationChanges {
    Reservation reservation;
    std::optional<std::uint32_t> node_count;  // For the controller to choose.
};

/// Applies the words to the `present` reservation or, without one, makes a new one of them.
Result<ReservationChanges> read_reservation_changes(Words words, const Reservation* present, Time now);

/// The row of `keys` for a word that has a value, or else Slurm's complaint. Each row has a
/// `keyword`, its `least` letters, and a `refusal` that says why not if it cannot be changed.
template <class Table>
Result<const typename Table::value_type*> find_key(const Table& keys, const std::string& word) {
    const auto [key, value] = Assignment{word};
    if (!value) return fail("Invalid input: " + word + "\nRequest aborted", "write Key=value");
    const auto* const row = find_keyword(keys, key);
    if (row != nullptr && row->refusal.empty()) return row;
    std::vector<std::string> known;
    for (const auto& other : keys) {
        if (other.refusal.empty()) known.emplace_back(other.keyword);
    }
    return fail("Update of this parameter is not supported: " + word + "\nRequest aborted",
                row != nullptr ? std::string{row->refusal} : suggest(key, known));
}

}  // namespace berth::cli::scontrol
