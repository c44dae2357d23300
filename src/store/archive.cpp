#include "store/archive.h"

#include <algorithm>
#include <limits>

#include "api/convert.h"
#include "base/text.h"
#include "store/job_rows.h"

namespace berth {
namespace {

using Span = Bookmark::Span;

constexpr int rows_per_page = 1000;
constexpr int jobs_to_learn_from = 5000;
constexpr int rows_per_look = 1000;
constexpr int looks_per_page = 20;
constexpr std::size_t bytes_per_page = 1 << 20;
constexpr std::int64_t highest = std::numeric_limits<std::int64_t>::max();

Time last_end_of(const HistoryQuery& query) { return query.ended_only ? unfinished - 1s : unfinished; }

Span tasks_of(std::int64_t submission, std::int64_t first, std::int64_t last) {
    return {{submission, first, -1}, {submission, last, highest}};
}

/// Adds spans that hold every job that `ref` names, and perhaps others.
Result<> add_spans(Database& database, const JobRef& ref, std::deque<Span>& spans) {
    const std::int64_t id = std::to_underlying(ref.id);
    if (ref.tasks) {
        if (!ref.tasks->empty()) spans.push_back(tasks_of(id, ref.tasks->front(), ref.tasks->back()));
        spans.push_back(tasks_of(id, range_of_tasks, range_of_tasks));
        return {};
    }
    spans.push_back(tasks_of(id, no_task, range_of_tasks));
    return database.each("SELECT submission, task FROM jobs WHERE attempt = ? AND submission != ?",
                         {attempt_key(ref.id, 0), id}, [&](const Row& row) -> Result<> {
                             spans.push_back(tasks_of(row.number(0), row.number(1), row.number(1)));
                             return {};
                         });
}

/// In order, and without overlaps.
Result<std::deque<Span>> spans_of(Database& database, const std::vector<JobRef>& refs) {
    std::deque<Span> spans;
    for (const JobRef& ref : refs) BERTH_TRY(add_spans(database, ref, spans));
    std::ranges::sort(spans, {}, &Span::after);
    Bookmark::Key reached{};
    for (Span& span : spans) {
        span.after = std::max(span.after, reached);
        reached = std::max(reached, span.last);
    }
    return spans;
}

Result<std::deque<Span>> spans_of(Database& database, const HistoryQuery& query) {
    if (query.filter.names_jobs()) return spans_of(database, query.filter.refs());
    // The sum keeps PostgreSQL from going through all the old jobs in the order of their ids.
    const auto first = BERTH_TRY(database.number(
        R"(SELECT min(id) FROM (SELECT min(submission + 0) AS id FROM jobs INDEXED BY jobs_by_end WHERE ended >= ?
                                UNION ALL SELECT min(id) FROM open_submissions WHERE ? = 0) AS firsts)",
        {query.since, query.ended_only}));
    if (!first) return {};
    return std::deque<Span>{{{*first, no_task, -1}, {highest, 0, 0}}};
}

/// The last of the span's next few rows, or the span's own end if it has fewer.
Result<Bookmark::Key> end_of_look(Database& database, const Span& span) {
    const auto& [after, last] = span;
    Bookmark::Key end = last;
    BERTH_TRY(database.each(R"(SELECT submission, task, attempt FROM jobs INDEXED BY jobs_in_order
                               WHERE (submission, task, attempt) > (?, ?, ?) AND (submission, task) <= (?, ?)
                               ORDER BY submission, task, attempt LIMIT 1 OFFSET ?)",
                            {after[0], after[1], after[2], last[0], last[1], rows_per_look - 1}, [&](const Row& row) {
                                end = {row.number(0), row.number(1), row.number(2)};
                                return Result<>{};
                            }));
    return end;
}

/// Takes a page of jobs from the front of `spans`, skipping those that ended outside `first_end` to `last_end`.
Result<std::vector<Job>> read_page(Database& database, std::deque<Span>& spans, Time first_end, Time last_end) {
    std::vector<Job> jobs;
    JobReader reader;
    const auto is_full = [&] { return jobs.size() >= rows_per_page || reader.bytes_read() >= bytes_per_page; };
    for (int looks = 0; !spans.empty() && !is_full() && looks < looks_per_page; ++looks) {
        Span& span = spans.front();
        const Bookmark::Key after = span.after;
        const Bookmark::Key end = BERTH_TRY(end_of_look(database, span));
        BERTH_TRY(database.each("SELECT " BERTH_JOB_COLUMNS
                                R"(, submission, task, attempt FROM jobs INDEXED BY jobs_in_order
               WHERE (submission, task, attempt) > (?, ?, ?) AND (submission, task, attempt) <= (?, ?, ?)
                 AND coalesce(ended, ?) BETWEEN ? AND ?
               ORDER BY submission, task, attempt)",
                                {after[0], after[1], after[2], end[0], end[1], end[2], unfinished, first_end, last_end},
                                [&](const Row& row) -> Result<> {
                                    if (is_full()) return {};
                                    span.after = {row.number(3), row.number(4), row.number(5)};
                                    jobs.push_back(BERTH_TRY(reader.read(row)));
                                    return {};
                                }));
        if (!is_full()) span.after = end;
        if (span.after >= span.last) spans.pop_front();
    }
    return jobs;
}

template <class Message, class Value>
Result<> read_record(const Row& row, Value& value) {
    Message message;
    BERTH_TRY(row.parse(2, message));
    decode(message, value);
    return {};
}

Result<> read_records(Database& database, Snapshot& snapshot) {
    AccountTree& tree = snapshot.accounts;
    return database.each("SELECT kind, name, record FROM records ORDER BY id", {}, [&](const Row& row) -> Result<> {
        const auto meter = [&](LimitOwner owner) -> Meter& {
            return snapshot.meters[{owner, parse_number<std::uint32_t>(row.bytes(1)).value_or(0)}];
        };
        switch (row.number<RecordKind>(0)) {
            case RecordKind::NodeCondition:
                return read_record<proto::NodeCondition>(row, snapshot.nodes[std::string{row.bytes(1)}]);
            case RecordKind::Account: return read_record<proto::Account>(row, tree.accounts.emplace_back());
            case RecordKind::User: return read_record<proto::User>(row, tree.users.emplace_back());
            case RecordKind::Association: return read_record<proto::Association>(row, tree.associations.emplace_back());
            case RecordKind::Qos: return read_record<proto::Qos>(row, tree.qos.emplace_back());
            case RecordKind::AssociationMeter: return read_record<proto::Meter>(row, meter(LimitOwner::Association));
            case RecordKind::QosMeter: return read_record<proto::Meter>(row, meter(LimitOwner::Qos));
            case RecordKind::Serials: return read_record<proto::Serials>(row, snapshot.serials);
            case RecordKind::Reservation:
                return read_record<proto::Reservation>(row, snapshot.reservations.emplace_back());
            case RecordKind::Conduct:
                return read_record<proto::Conduct>(
                    row, snapshot.conducts[Uid{parse_number<std::uint32_t>(row.bytes(1)).value_or(0)}]);
        }
        return damage("a record is of no known kind");
    });
}

}  // namespace

Result<Archive> Archive::open(const StoreAddress& address) { return Archive{BERTH_TRY(open_store(address))}; }

Result<Snapshot> Archive::snapshot(Time now) {
    Snapshot snapshot;
    snapshot.jobs.reserve(BERTH_TRY(database_->number("SELECT count(*) FROM open_submissions")).value_or(0));
    JobReader reader;
    BERTH_TRY(database_->each("SELECT " BERTH_JOB_COLUMNS R"( FROM open_submissions
                                CROSS JOIN jobs INDEXED BY jobs_in_order WHERE submission = id AND ended IS NULL)",
                              {}, [&](const Row& row) -> Result<> {
                                  const Job& job = snapshot.jobs.emplace_back(BERTH_TRY(reader.read(row)));
                                  if (job.array) snapshot.arrays[job.submission()];
                                  return {};
                              }));
    if (!std::ranges::is_sorted(snapshot.jobs, {}, &Job::id)) std::ranges::sort(snapshot.jobs, {}, &Job::id);
    BERTH_TRY(read_steps(*database_, snapshot.jobs));
    for (Job& job : snapshot.jobs) {
        if (!job.run || job.run->steps.empty()) continue;
        snapshot.next_steps[job.id] = StepId{std::to_underlying(job.run->steps.back().id) + 1};
        std::erase_if(job.run->steps, [](const Step& step) { return has_ended(step.state); });
    }
    for (auto& [id, past] : snapshot.arrays) past = BERTH_TRY(recall({id}, 0));

    BERTH_TRY(database_->each("SELECT " BERTH_JOB_COLUMNS
                              " FROM jobs WHERE ended IS NOT NULL ORDER BY ended DESC LIMIT ?",
                              {jobs_to_learn_from}, [&](const Row& row) -> Result<> {
                                  Job job = BERTH_TRY(reader.read(row));
                                  if (job.run && job.state != JobState::Requeued)
                                      snapshot.lately_ended.push_back(std::move(job));
                                  return {};
                              }));
    std::ranges::reverse(snapshot.lately_ended);

    const std::int64_t last_key = BERTH_TRY(database_->number("SELECT max(attempt) FROM jobs")).value_or(0);
    snapshot.last_job = static_cast<JobId>(last_key / attempt_key(JobId{1}, 0));

    BERTH_TRY(database_->each("SELECT id, uid, key, time FROM submissions WHERE time >= ? AND key != 0 ORDER BY id",
                              {now - receipt_lifetime}, [&](const Row& row) -> Result<> {
                                  snapshot.receipts.push_back({row.number<JobId>(0), row.number<Uid>(1),
                                                               row.number<std::uint64_t>(2),
                                                               Time{row.number<Duration>(3)}});
                                  return {};
                              }));
    BERTH_TRY(read_records(*database_, snapshot));
    for (Capacity& capacity : BERTH_TRY(capacities({Time::max(), Time::max()})))
        snapshot.capacity = std::move(capacity);
    return snapshot;
}

Result<std::vector<Capacity>> Archive::capacities(Interval period) {
    std::vector<Capacity> found;
    BERTH_TRY(database_->each(R"(SELECT record FROM capacities WHERE since < ?2
                                AND since >= coalesce((SELECT max(since) FROM capacities WHERE since <= ?1), ?1)
                                ORDER BY since)",
                              {period.from, period.until}, [&](const Row& row) -> Result<> {
                                  proto::Capacity record;
                                  BERTH_TRY(row.parse(0, record));
                                  found.push_back(decoded<Capacity>(record));
                                  return {};
                              }));
    return found;
}

Result<std::optional<UsageReport>> Archive::sum_page(UsageSum& sum, Bookmark& bookmark) {
    for (const Job& job : BERTH_TRY(next_page(sum.query(), bookmark))) sum.add(job);
    if (!bookmark.is_at_end()) return std::nullopt;
    return sum.report(BERTH_TRY(capacities(sum.period())));
}

Result<std::vector<Job>> Archive::expired(Time cutoff) {
    constexpr int most_jobs = 5000;
    constexpr std::size_t most_bytes = 16 << 20;
    std::vector<Job> jobs;
    JobReader reader;
    BERTH_TRY(database_->each("SELECT " BERTH_JOB_COLUMNS R"( FROM jobs INDEXED BY jobs_by_end
                                WHERE ended < ? AND attempt < (SELECT max(attempt) FROM jobs)
                                  AND NOT EXISTS (SELECT 1 FROM open_submissions WHERE id = submission)
                                ORDER BY ended, submission LIMIT ?)",
                              {cutoff, most_jobs}, [&](const Row& row) -> Result<> {
                                  if (reader.bytes_read() < most_bytes) jobs.push_back(BERTH_TRY(reader.read(row)));
                                  return {};
                              }));
    BERTH_TRY(read_steps(*database_, jobs));
    return jobs;
}

Result<Past> Archive::recall(const JobRef& ref, std::size_t keep) {
    Past past;
    for (std::deque<Span> spans = BERTH_TRY(spans_of(*database_, {ref})); !spans.empty();) {
        for (Job& job : BERTH_TRY(read_page(*database_, spans, Time{}, unfinished - 1s))) {
            if (job.state == JobState::Requeued || !names(ref, job)) continue;
            if (job.is_range() && ref.tasks) job.array->range = job.array->range & *ref.tasks;
            past.add(job, keep);
        }
    }
    return past;
}

Result<std::vector<Job>> Archive::next_page(const HistoryQuery& query, Bookmark& bookmark) {
    if (!bookmark.ahead) bookmark.ahead = BERTH_TRY(spans_of(*database_, query));
    std::vector<Job> jobs = BERTH_TRY(read_page(*database_, *bookmark.ahead, query.since, last_end_of(query)));
    std::erase_if(jobs, [&](const Job& job) { return !query.selects(job); });
    for (Job& job : jobs) {
        if (job.is_range() && query.filter.names_jobs()) job.array->range = query.filter.tasks_of(job);
    }
    if (query.projection.steps) BERTH_TRY(read_steps(*database_, jobs));
    return jobs;
}

}  // namespace berth
