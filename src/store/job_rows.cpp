#include "store/job_rows.h"

#include <algorithm>
#include <unordered_set>

#include "api/convert.h"
#include "store/schema.h"

namespace berth {
namespace {

/// Writes the jobs of one commit.
class JobWriter {
public:
    JobWriter(Database& database, const Changes& changes)
        : database_{database},
          revised_{changes.revised.begin(), changes.revised.end()},
          first_new_{changes.submissions.empty() ? std::nullopt
                                                 : std::optional{changes.submissions.front().first.job}} {}

    Result<> put(const Job& job) {
        message_.Clear();
        encode(job, message_);
        if (job.run) message_.mutable_run()->clear_steps();
        message_.SerializeToString(&record_);
        const bool may_be_stored = !first_new_ || job.id < *first_new_;
        if (may_be_stored && !revised_.contains(job.id) && BERTH_TRY(update(job))) return {};

        const std::int64_t spec = BERTH_TRY(put_part(job.submission(), PartKind::Spec, job.spec.bytes()));
        const std::int64_t files = BERTH_TRY(put_part(job.submission(), PartKind::Files, job.files.bytes()));
        if (!has_ended(job.state))
            BERTH_TRY(
                database_.run("INSERT INTO open_submissions VALUES (?) ON CONFLICT DO NOTHING", {job.submission()}));
        return database_.run("REPLACE INTO jobs VALUES (?, ?, ?, nullif(?, ?), ?, ?, ?)",
                             {attempt_key(job.id, job.restarts), job.submission(), task_key(job),
                              has_ended(job.state) ? job.ending->time : unfinished, unfinished, spec, files, record_});
    }

private:
    using PartAddress = std::pair<JobId, const char*>;

    static std::int64_t task_key(const Job& job) {
        if (!job.array) return no_task;
        return job.array->task ? *job.array->task : range_of_tasks;
    }

    /// Returns whether there was a row. An index is rewritten if a column of it is so much as named.
    Result<bool> update(const Job& job) {
        const std::int64_t attempt = attempt_key(job.id, job.restarts);
        BERTH_TRY(has_ended(job.state)
                      ? database_.run("UPDATE jobs SET record = ?, ended = ? WHERE attempt = ? AND task = ?",
                                      {record_, job.ending->time, attempt, task_key(job)})
                      : database_.run("UPDATE jobs SET record = ? WHERE attempt = ? AND task = ? AND ended IS NULL",
                                      {record_, attempt, task_key(job)}));
        return database_.has_changed_rows();
    }

    Result<std::int64_t> put_part(JobId submission, PartKind kind, std::string_view bytes) {
        auto& [last, number] = last_parts_[std::to_underlying(kind)];
        const PartAddress part{submission, bytes.data()};
        if (std::exchange(last, part) == part) return number;
        number = 0;
        for (std::size_t clashes = 0;; ++clashes) {
            const std::int64_t key = part_key(submission, kind, number);
            BERTH_TRY(database_.run("INSERT INTO parts VALUES (?, ?) ON CONFLICT DO NOTHING", {key, bytes}));
            if (database_.has_changed_rows() ||
                BERTH_TRY(database_.number("SELECT 1 FROM parts WHERE id = ? AND record = ?", {key, bytes})))
                return number;
            number = static_cast<std::int64_t>((std::hash<std::string_view>{}(bytes) + clashes) % part_numbers);
        }
    }

    Database& database_;
    const std::unordered_set<JobId> revised_;
    const std::optional<JobId> first_new_;
    std::array<std::pair<PartAddress, std::int64_t>, 2> last_parts_{};  // An array's tasks come in runs.
    proto::Job message_;
    std::string record_;
};

}  // namespace

Result<> write_jobs(Database& database, const Changes& changes) {
    JobWriter writer{database, changes};
    // SQLite packs pages best in the order of their keys.
    std::vector<std::pair<std::int64_t, const Job*>> in_order;
    in_order.reserve(changes.jobs.size());
    for (const Job& job : changes.jobs) in_order.emplace_back(attempt_key(job.id, job.restarts), &job);
    std::ranges::sort(in_order);
    for (const auto& [key, job] : in_order) BERTH_TRY(writer.put(*job));
    return {};
}

Result<> erase_job(Database& database, const Job& job) {
    const std::int64_t attempt = attempt_key(job.id, job.restarts);
    BERTH_TRY(database.run("DELETE FROM jobs WHERE attempt = ?", {attempt}));
    BERTH_TRY(database.run("DELETE FROM steps WHERE attempt = ?", {attempt}));
    if (BERTH_TRY(database.number("SELECT 1 FROM jobs WHERE submission = ? LIMIT 1", {job.submission()}))) return {};
    return database.run(
        "DELETE FROM parts WHERE id BETWEEN ? AND ?",
        {part_key(job.submission(), PartKind::Spec, 0), part_key(job.submission(), PartKind::Files, part_numbers - 1)});
}

Result<Job> JobReader::read(const Row& row) {
    BERTH_TRY(row.parse(2, message_));
    bytes_ += row.bytes(2).size();
    Job job = decoded<Job>(message_);
    job.spec = BERTH_TRY(read_part(part_key(job.submission(), PartKind::Spec, row.number(0)), spec_));
    job.files = BERTH_TRY(read_part(part_key(job.submission(), PartKind::Files, row.number(1)), files_));
    return job;
}

template <class Part, class Message>
Result<Packed<Part>> JobReader::read_part(std::int64_t key, LastPart<Part, Message>& last) {
    if (last.key == key) return last.part;
    BERTH_TRY(database_.each("SELECT record FROM parts WHERE id = ?", {key}, [&](const Row& row) -> Result<> {
        BERTH_TRY(row.parse(0, last.message));
        bytes_ += row.bytes(0).size();
        last.key = key;
        last.part = {row.bytes(0), unpacker<Part>()};
        return {};
    }));
    if (last.key != key) return fail("the store is damaged: a part of a job is missing");
    return last.part;
}

Result<> JobReader::read_steps(Job& job) {
    if (!job.run) return {};
    return database_.each("SELECT record FROM steps WHERE attempt = ? ORDER BY id", {attempt_key(job.id, job.restarts)},
                          [&](const Row& row) -> Result<> {
                              proto::Step record;
                              BERTH_TRY(row.parse(0, record));
                              bytes_ += row.bytes(0).size();
                              job.run->steps.push_back(decoded<Step>(record));
                              return {};
                          });
}

}  // namespace berth
