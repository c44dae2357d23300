/// Jobs to and from the tables `jobs`, `parts` and `steps`.
#pragma once

#include "model/records.h"
#include "proto/job.pb.h"
#include "store/database.h"

namespace berth {

Result<> write_jobs(Database& database, const Changes& changes);
/// With its steps, and with the submission's parts if it is the last of its jobs.
Result<> erase_job(Database& database, const Job& job);

/// Turns rows that open with BERTH_JOB_COLUMNS into jobs. Neighbours share the parts that are alike.
class JobReader {
public:
    Result<Job> read(const Row& row);

    std::size_t bytes_read() const { return bytes_; }

private:
    template <class Part, class Message>
    struct LastPart {
        std::optional<Packed<Part>> part;
        Message message;
    };

    template <class Part, class Message>
    Result<Packed<Part>> read_part(const Row& row, int column, LastPart<Part, Message>& last);

    proto::Job message_;
    LastPart<JobSpec, proto::JobSpec> spec_;
    LastPart<JobFiles, proto::JobFiles> files_;
    std::size_t bytes_ = 0;
};

Result<> read_steps(Database& database, std::span<Job> jobs);

}  // namespace berth
