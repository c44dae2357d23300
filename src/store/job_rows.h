/// Jobs to and from the tables `jobs`, `parts` and `steps`.
#pragma once

#include "model/records.h"
#include "proto/job.pb.h"
#include "store/database.h"

namespace berth {

Result<> write_jobs(Database& database, const Changes& changes);
/// With its steps, and with the submission's parts if it is the last of its jobs.
Result<> erase_job(Database& database, const Job& job);

/// Turns rows that open with (spec, files, record) into jobs. Neighbours share their parts.
class JobReader {
public:
    explicit JobReader(Database& database) : database_{database} {}

    Result<Job> read(const Row& row);
    Result<> read_steps(Job& job);

    std::size_t bytes_read() const { return bytes_; }

private:
    template <class Part, class Message>
    struct LastPart {
        std::optional<std::int64_t> key;
        Packed<Part> part;
        Message message;
    };

    template <class Part, class Message>
    Result<Packed<Part>> read_part(std::int64_t key, LastPart<Part, Message>& last);

    Database& database_;
    proto::Job message_;
    LastPart<JobSpec, proto::JobSpec> spec_;
    LastPart<JobFiles, proto::JobFiles> files_;
    std::size_t bytes_ = 0;
};

}  // namespace berth
