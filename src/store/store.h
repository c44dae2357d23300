/// The store's one writer.
#pragma once

#include <span>
#include <string>

#include "model/records.h"
#include "proto/job.pb.h"
#include "store/database.h"

namespace berth {

class Store {
public:
    static Result<Store> open(const std::string& folder);

    /// Returns once all of the changes are on disk. After a failure, none of them is.
    Result<> commit(Time now, const Changes& changes);

    /// For a lull in the commits. It does what a flood of them has put off, so that the next need not.
    Result<> rest();

    /// Deletes some of the payloads whose jobs had all ended before `cutoff`. Returns whether there may be more.
    Result<bool> sweep(Time cutoff);

    /// Deletes jobs that have ended from the history.
    Result<> purge(std::span<const Job> jobs);

    /// Leaves `payload` empty if it has been swept.
    Result<> read_payload(JobId submission, proto::Payload& payload);

private:
    explicit Store(Database database) : database_{std::move(database)} {}

    Database database_;
    bool has_long_log_ = false;
};

}  // namespace berth
