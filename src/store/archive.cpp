#include "store/archive.h"

#include <algorithm>
#include <limits>

#include "api/convert.h"
#include "base/text.h"
#include "proto/job.pb.h"
#include "store/schema.h"

namespace berth {
namespace {

using Span = Bookmark::Span;

constexpr int rows_per_page = 1000;
constexpr std::size_t bytes_per_page = 1 << 20;
constexpr std::int64_t highest = std::numeric_limits<std::int64_t>::max();

/// Turns rows that open with (spec, files, record) into jobs, which share their parts.
class JobReader {
public:
    explicit JobReader(Database& database) : database_{database} {}

    Result<Job> read(const Row& row) {
        BERTH_TRY(row.parse(2, message_));
        bytes_ += row.bytes(2).size();
        Job job = decoded<Job>(message_);
        job.spec = BERTH_TRY(read_part<proto::JobSpec>(row.number(0), specs_));
        job.files = BERTH_TRY(read_part<proto::JobFiles>(row.number(1), files_));
        return job;
    }

    std::size_t bytes_read() const { return bytes_; }

private:
    template <class Part>
    using Parts = std::unordered_map<std::int64_t, std::optional<Packed<Part>>>;

    template <class Message, class Part>
    Result<Packed<Part>> read_part(std::int64_t id, Parts<Part>& known) {
        auto& part = known[id];
        if (part) return *part;
        BERTH_TRY(database_.each("SELECT record FROM parts WHERE id = ?", {id}, [&](const Row& row) -> Result<> {
            Message record;
            BERTH_TRY(row.parse(0, record));
            bytes_ += row.bytes(0).size();
            part.emplace(row.bytes(0), unpacker<Part>());
            return {};
        }));
        if (!part) return fail("the store is damaged: a part of a job is missing");
        return *part;
    }

    Database& database_;
    proto::Job message_;
    Parts<JobSpec> specs_;
    Parts<JobFiles> files_;
    std::size_t bytes_ = 0;
};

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
    const auto first =
        BERTH_TRY(database.number("SELECT min(submission) FROM jobs INDEXED BY jobs_by_end WHERE ended BETWEEN ? AND ?",
                                  {query.since, last_end_of(query)}));
    if (!first) return {};
    return std::deque<Span>{{{*first, no_task, -1}, {highest, 0, 0}}};
}

/// Takes a page of jobs from the front of `spans`, skipping those that ended outside `first_end` to `last_end`.
Result<std::vector<Job>> read_page(Database& database, std::deque<Span>& spans, Time first_end, Time last_end) {
    std::vector<Job> jobs;
    JobReader reader{database};
    const auto is_full = [&] { return jobs.size() >= rows_per_page || reader.bytes_read() >= bytes_per_page; };
    while (!spans.empty() && !is_full()) {
        auto& [after, last] = spans.front();
        BERTH_TRY(
            database.each(R"(SELECT spec, files, record, submission, task, attempt FROM jobs INDEXED BY jobs_in_order
                                   WHERE (submission, task, attempt) > (?, ?, ?) AND (submission, task) <= (?, ?)
                                     AND ended BETWEEN ? AND ?
                                   ORDER BY submission, task, attempt LIMIT ?)",
                          {after[0], after[1], after[2], last[0], last[1], first_end, last_end, rows_per_page},
                          [&](const Row& row) -> Result<> {
                              if (is_full()) return {};
                              jobs.push_back(BERTH_TRY(reader.read(row)));
                              after = {row.number(3), row.number(4), row.number(5)};
                              return {};
                          }));
        if (!is_full()) spans.pop_front();
    }
    return jobs;
}

Result<> read_steps(Database& database, Job& job) {
    if (!job.run) return {};
    return database.each("SELECT record FROM steps WHERE attempt = ? ORDER BY id", {attempt_key(job.id, job.restarts)},
                         [&](const Row& row) -> Result<> {
                             proto::Step record;
                             BERTH_TRY(row.parse(0, record));
                             job.run->steps.push_back(decoded<Step>(record));
                             return {};
                         });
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
    return database.each("SELECT kind, name, record FROM records ORDER BY rowid", {}, [&](const Row& row) -> Result<> {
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
        return fail("the store is damaged: a record is of no known kind");
    });
}

}  // namespace

Result<Archive> Archive::open(const std::string& folder) { return Archive{BERTH_TRY(open_store(folder))}; }

Result<Snapshot> Archive::snapshot(Time now) {
    Snapshot snapshot;
    JobReader reader{database_};
    BERTH_TRY(database_.each("SELECT spec, files, record FROM jobs WHERE ended = ?", {unfinished},
                             [&](const Row& row) -> Result<> {
                                 const Job& job = snapshot.jobs.emplace_back(BERTH_TRY(reader.read(row)));
                                 if (job.array) snapshot.arrays[job.submission()];
                                 return {};
                             }));
    std::ranges::sort(snapshot.jobs, {}, &Job::id);
    for (Job& job : snapshot.jobs) {
        BERTH_TRY(read_steps(database_, job));
        if (!job.run || job.run->steps.empty()) continue;
        snapshot.next_steps[job.id] = StepId{std::to_underlying(job.run->steps.back().id) + 1};
        std::erase_if(job.run->steps, [](const Step& step) { return has_ended(step.state); });
    }
    for (auto& [id, past] : snapshot.arrays) past = BERTH_TRY(recall({id}, 0));

    const std::int64_t last_key = BERTH_TRY(database_.number("SELECT max(attempt) FROM jobs")).value_or(0);
    snapshot.last_job = static_cast<JobId>(last_key / attempt_key(JobId{1}, 0));

    BERTH_TRY(database_.each("SELECT id, uid, key, time FROM submissions WHERE time >= ? AND key != 0 ORDER BY id",
                             {now - receipt_lifetime}, [&](const Row& row) -> Result<> {
                                 snapshot.receipts.push_back({row.number<JobId>(0), row.number<Uid>(1),
                                                              row.number<std::uint64_t>(2),
                                                              Time{row.number<Duration>(3)}});
                                 return {};
                             }));
    BERTH_TRY(read_records(database_, snapshot));
    for (Capacity& capacity : BERTH_TRY(capacities({Time::max(), Time::max()})))
        snapshot.capacity = std::move(capacity);
    return snapshot;
}

Result<std::vector<Capacity>> Archive::capacities(Interval period) {
    std::vector<Capacity> found;
    BERTH_TRY(database_.each(R"(SELECT record FROM capacities WHERE since < ?2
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

Result<Past> Archive::recall(const JobRef& ref, std::size_t keep) {
    Past past;
    for (std::deque<Span> spans = BERTH_TRY(spans_of(database_, {ref})); !spans.empty();) {
        for (Job& job : BERTH_TRY(read_page(database_, spans, Time{}, unfinished - 1s))) {
            if (job.state == JobState::Requeued || !names(ref, job)) continue;
            if (job.is_range() && ref.tasks) job.array->range = job.array->range & *ref.tasks;
            past.add(job, keep);
        }
    }
    return past;
}

Result<std::vector<Job>> Archive::next_page(const HistoryQuery& query, Bookmark& bookmark) {
    if (!bookmark.ahead) bookmark.ahead = BERTH_TRY(spans_of(database_, query));
    std::vector<Job> jobs = BERTH_TRY(read_page(database_, *bookmark.ahead, query.since, last_end_of(query)));
    std::erase_if(jobs, [&](const Job& job) { return !query.selects(job); });
    for (Job& job : jobs) {
        if (job.is_range() && query.filter.names_jobs()) job.array->range = query.filter.tasks_of(job);
        if (query.projection.steps) BERTH_TRY(read_steps(database_, job));
    }
    return jobs;
}

}  // namespace berth
