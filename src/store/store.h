/// The store's one writer.
#pragma once

#include <span>
#include <string>

#include "model/records.h"
#include "proto/job.pb.h"
#include "store/reserve.h"
#include "store/schema.h"

namespace berth {

class Store {
public:
    static Result<Store> open(const StoreAddress& address);

    /// Returns once all of the changes are on disk. After a failure none is, unless the answer to a server's COMMIT was
    /// lost.
    Result<> commit(Time now, const Changes& changes);

    /// Sets room aside for recording the ends of so many jobs. Fails if the disk is too full to take more.
    Result<> keep_room(std::size_t jobs);

    /// For a lull in the commits. It does what a flood of them has put off, so that the next need not.
    Result<> rest();

    /// Deletes some of the payloads whose jobs had all ended before `cutoff`. Returns whether there may be more.
    Result<bool> sweep(Time cutoff);

    /// Deletes jobs that have ended from the history.
    Result<> purge(std::span<const Job> jobs);

    /// Leaves a payload empty if it has been swept. Another thread may commit meanwhile.
    Result<> read_payloads(std::span<const std::pair<JobId, proto::Payload*>> by_submission);

private:
    Store(std::unique_ptr<Database> database, std::unique_ptr<Database> reader, std::optional<Reserve> reserve)
        : database_{std::move(database)}, reader_{std::move(reader)}, reserve_{std::move(reserve)} {}

    std::unique_ptr<Database> database_;
    std::unique_ptr<Database> reader_;  // Of payloads.
    std::optional<Reserve> reserve_;    // A server's disk is its admin's to watch.
};

}  // namespace berth
