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

    /// Tries the cheap way. An index is rewritten if a column of it is so much as named.
    Result<> update(const Job& job, bool& has_found_row) {
        if (is_new(job.id) || revised_.contains(job.id)) return {};
        const std::int64_t attempt = attempt_key(job.id, job.restarts);
        if (has_ended(job.state)) {
            return database_.send("UPDATE jobs SET record = ?, ended = ? WHERE attempt = ? AND task = ?",
                                  Parameters{record_of(job), job.ending->time, attempt, task_key(job)}, {},
                                  &has_found_row);
        }
        return database_.send("UPDATE jobs SET record = ? WHERE attempt = ? AND task = ? AND ended IS NULL",
                              Parameters{record_of(job), attempt, task_key(job)}, {}, &has_found_row);
    }

    Result<> put(const Job& job) {
        const std::int64_t spec = BERTH_TRY(put_part(job, PartKind::Spec, job.spec.bytes()));
        const std::int64_t files = BERTH_TRY(put_part(job, PartKind::Files, job.files.bytes()));
        if (!has_ended(job.state))
            BERTH_TRY(
                database_.send("INSERT INTO open_submissions VALUES (?) ON CONFLICT DO NOTHING", {job.submission()}));
        return database_.send(R"(INSERT INTO jobs VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (attempt)
                                 DO UPDATE SET submission = ?2, task = ?3, ended = ?4, spec = ?5, files = ?6, record = ?7)",
                              {attempt_key(job.id, job.restarts), job.submission(), task_key(job),
                               has_ended(job.state) ? job.ending->time : Parameter{}, spec, files, record_of(job)});
    }

private:
    using PartAddress = std::pair<JobId, const char*>;

    static std::int64_t task_key(const Job& job) {
        if (!job.array) return no_task;
        return job.array->task ? *job.array->task : range_of_tasks;
    }

    bool is_new(JobId job) const { return first_new_ && job >= *first_new_; }

    const std::string& record_of(const Job& job) {
        message_.Clear();
        encode(job, message_);
        if (job.run) message_.mutable_run()->clear_steps();
        message_.SerializeToString(&record_);
        return record_;
    }

    Result<std::int64_t> put_part(const Job& job, PartKind kind, std::string_view bytes) {
        const JobId submission = job.submission();
        auto& [last, number] = last_parts_[std::to_underlying(kind)];
        const PartAddress before = std::exchange(last, {submission, bytes.data()});
        if (before == last) return number;
        const bool is_first = is_new(submission) && job.id == submission && before.first != submission;
        number = 0;
        for (std::size_t clashes = 0;; ++clashes) {
            const std::int64_t key = part_key(submission, kind, number);
            BERTH_TRY(database_.send("INSERT INTO parts VALUES (?, ?) ON CONFLICT DO NOTHING", {key, bytes}));
            if (is_first ||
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
    struct Entry {
        std::int64_t key = 0;
        const Job* job = nullptr;
        bool is_written = false;
    };
    // SQLite packs pages best in the order of their keys. Of two with one key, the later stays.
    std::vector<Entry> entries;
    entries.reserve(changes.jobs.size());
    for (const Job& job : changes.jobs) entries.emplace_back(attempt_key(job.id, job.restarts), &job);
    std::ranges::sort(entries,
                      [](const Entry& a, const Entry& b) { return std::tie(a.key, b.job) < std::tie(b.key, a.job); });
    entries.erase(std::ranges::unique(entries, {}, &Entry::key).begin(), entries.end());

    JobWriter writer{database, changes};
    for (Entry& entry : entries) BERTH_TRY(writer.update(*entry.job, entry.is_written));
    BERTH_TRY(database.flush());
    for (const Entry& entry : entries) {
        if (!entry.is_written) BERTH_TRY(writer.put(*entry.job));
    }
    return {};
}

Result<> erase_job(Database& database, const Job& job) {
    const std::int64_t attempt = attempt_key(job.id, job.restarts);
    BERTH_TRY(database.send("DELETE FROM jobs WHERE attempt = ?", {attempt}));
    BERTH_TRY(database.send("DELETE FROM steps WHERE attempt = ?", {attempt}));
    return database.send(
        "DELETE FROM parts WHERE id BETWEEN ? AND ? AND NOT EXISTS (SELECT 1 FROM jobs WHERE submission = ?)",
        {part_key(job.submission(), PartKind::Spec, 0), part_key(job.submission(), PartKind::Files, part_numbers - 1),
         job.submission()});
}

Result<Job> JobReader::read(const Row& row) {
    BERTH_TRY(row.parse(0, message_));
    bytes_ += row.bytes(0).size();
    Job job = decoded<Job>(message_);
    job.spec = BERTH_TRY(read_part(row, 1, spec_));
    job.files = BERTH_TRY(read_part(row, 2, files_));
    return job;
}

template <class Part, class Message>
Result<Packed<Part>> JobReader::read_part(const Row& row, int column, LastPart<Part, Message>& last) {
    if (row.is_null(column)) return damage("a part of a job is missing");
    const std::string_view bytes = row.bytes(column);
    if (last.part && last.part->bytes() == bytes) return *last.part;
    BERTH_TRY(row.parse(column, last.message));
    bytes_ += bytes.size();
    return last.part.emplace(bytes, unpacker<Part>());
}

Result<> read_steps(Database& database, std::span<Job> jobs) {
    for (Job& job : jobs) {
        if (!job.run) continue;
        BERTH_TRY(database.send("SELECT record FROM steps WHERE attempt = ? ORDER BY id",
                                {attempt_key(job.id, job.restarts)}, [&job](const Row& row) -> Result<> {
                                    proto::Step record;
                                    BERTH_TRY(row.parse(0, record));
                                    job.run->steps.push_back(decoded<Step>(record));
                                    return {};
                                }));
    }
    return database.flush();
}

}  // namespace berth
