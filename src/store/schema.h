/// The store's tables, and how jobs are keyed in them.
#pragma once

#include <cstdint>
#include <string>

#include "api/protocol.h"
#include "model/job.h"
#include "store/database.h"

namespace berth {

struct StoreAddress {
    static StoreAddress in(const std::string& folder, std::string url = {}) {
        return {folder + "/berth.db", std::move(url)};
    }

    bool is_shared() const { return !url.empty(); }

    std::string file;
    std::string url;  // Of a PostgreSQL database, which is then used in place of the file.
    Epoch epoch = Epoch::None;
};

/// Makes the store, or brings its format up to date.
Result<std::unique_ptr<Database>> open_store(const StoreAddress& address);

/// The file appears only once `fill`, which may be empty, has succeeded in a transaction on its tables.
Result<> make_store_file(const std::string& path, const std::function<Result<>(Database&)>& fill);

/// The message of `error`, naming `file` in place of the draft or copy that stood in for it.
std::string told_of(std::string_view file, std::string_view stand_in, const Error& error);

/// Fails if a later release wrote the store.
Result<> check_format(const Database& database, std::int64_t format);

/// Into a store whose tables are empty.
Result<> copy_tables(Database& source, Database& target);

/// The key of `jobs`. A job's attempts are neighbours, and new jobs go at the end.
constexpr std::int64_t attempt_key(JobId job, std::uint32_t restarts) {
    return std::int64_t{std::to_underlying(job)} << 24 | restarts;
}

enum class PartKind : std::uint8_t { Spec, Files };

/// A submission's first part of each kind has the number 0, which takes no room in `jobs`. Any other has its
/// hash, or the next number that is free.
inline constexpr std::int64_t part_numbers = 1 << 30;

/// The key of `parts`. New submissions' go at the end.
constexpr std::int64_t part_key(JobId submission, PartKind kind, std::int64_t number) {
    return (std::int64_t{std::to_underlying(submission)} * 2 + std::to_underlying(kind)) * part_numbers + number;
}

/// The columns of `jobs` from which `JobReader` makes a job.
#define BERTH_JOB_COLUMNS                                                                       \
    "jobs.record, (SELECT record FROM parts WHERE parts.id = submission * 2147483648 + spec), " \
    "(SELECT record FROM parts WHERE parts.id = submission * 2147483648 + 1073741824 + files)"
static_assert(part_key(JobId{1}, PartKind::Files, 0) == 2147483648 + 1073741824);

/// In `jobs.task`, for a job outside any array and for a range. An array's ranges sort after its tasks.
inline constexpr std::int64_t no_task = -1;
inline constexpr std::int64_t range_of_tasks = std::int64_t{1} << 32;

/// Stands for NULL in `jobs.ended`.
inline constexpr Time unfinished = Time::max();

/// What a row of `records` holds.
enum class RecordKind : std::uint8_t {
    NodeCondition = 1,
    Account = 2,
    User = 3,
    Association = 4,  // By id, as are the next three.
    Qos = 5,
    AssociationMeter = 6,
    QosMeter = 7,
    Serials = 8,
    Reservation = 9,
    Conduct = 10,  // By uid.
};

}  // namespace berth
