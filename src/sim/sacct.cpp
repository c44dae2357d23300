#include "sim/sacct.h"

#include <map>
#include <unordered_set>

#include "model/job_state.h"
#include "sim/lines.h"
#include "sim/sacct_request.h"
#include "sim/trace_builder.h"
#include "syntax/date.h"
#include "syntax/duration.h"
#include "syntax/pasted_text.h"

namespace berth::sim {
namespace {

using enum Column;

/// A prompt or a title may have been saved with the output.
constexpr int most_lines_before_header = 10;

/// Leaves `lines` just past it.
std::optional<std::string_view> find_header(Lines& lines) {
    for (int count = 0; count <= most_lines_before_header; ++count) {
        const std::optional<std::string_view> line = lines.next();
        if (!line || SacctHeader::is_header(*line)) return line;
    }
    return std::nullopt;
}

bool is_absent(std::string_view text) { return text.empty() || text == "Unknown" || text == "None"; }

Result<std::optional<Time>> read_time(const SacctRow& row, Column column) {
    std::string text{row[column]};
    if (is_absent(text)) return std::nullopt;
    if (const auto seconds = parse_number<std::uint32_t>(text)) return Time{Duration{*seconds}};
    // Of all that `parse_date` takes, only this form is the same moment whenever it is read.
    const bool is_whole = text.size() == std::string_view{"2030-01-31T23:59:00"}.size() && text[4] == '-';
    std::ranges::replace(text, ' ', 'T');
    if (const Result<Time> time = parse_date(text, Time{}, Tense::Past); time && is_whole) return *time;
    return row.blame(column, "a time",
                     "times are as 2030-01-31T23:59:00; unset SLURM_TIME_FORMAT before running sacct");
}

/// From the column that counts `unit`s, or else from the one for people.
Result<std::optional<Duration>> read_length(const SacctRow& row, Column raw, Duration unit, Column usual) {
    if (const auto count = parse_number<std::uint32_t>(row[raw])) return *count * unit;
    const Column column = row[raw].empty() ? usual : raw;
    const std::string_view text = row[column];
    if (text.empty() || text == "Partition_Limit" || text == "INVALID") return std::nullopt;
    if (const Result<Duration> length = parse_duration(text); length && (text.contains(':') || *length == unlimited))
        return *length;
    return row.blame(column, "a length of time");
}

/// A line for a job, and why it cannot be replayed if it cannot.
struct Reading {
    Entry entry;
    JobRequest request;
    std::optional<std::string_view> flaw;
    std::string key;  // Ids are used again, but not in one second.
};

Column id_column(const SacctRow& row) { return row[JobId].empty() && row.has(JobIdRaw) ? JobIdRaw : JobId; }

Result<std::int64_t> read_number(const SacctRow& row) {
    const Column column = id_column(row);
    const auto number = parse_number<std::int64_t>(row[column].substr(0, row[column].find_first_of("_+")));
    if (!number) return row.blame(column, "a job's id");
    return *number;
}

Result<Reading> read_job(const SacctRow& row) {
    const std::optional<Time> submit = BERTH_TRY(read_time(row, Submit));
    const std::optional<Time> eligible = BERTH_TRY(read_time(row, Eligible));
    const std::optional<Time> start = BERTH_TRY(read_time(row, Start));
    const std::optional<Time> end = BERTH_TRY(read_time(row, End));
    const std::optional<Duration> elapsed = BERTH_TRY(read_length(row, ElapsedRaw, 1s, Elapsed));
    const std::optional<Duration> limit = BERTH_TRY(read_length(row, TimelimitRaw, 1min, Timelimit));
    const std::optional<JobState> state = parse_job_state(row[State]);

    Reading reading{.request = BERTH_TRY(read_request(row))};
    Entry& entry = reading.entry;
    entry = {.number = BERTH_TRY(read_number(row)),
             .submitted = std::max(submit, eligible).value_or(Time::min()),
             .run = elapsed.value_or(start && end ? *end - *start : 0s),
             .limit = limit > 0s ? limit : std::nullopt,
             .processors = reading.request.resources.tasks.value_or(0),
             .user = row[row[User].empty() ? Uid : User],
             .account = row[Account]};
    if (!row.has(Timelimit) && !row.has(TimelimitRaw)) entry.limit = entry.run;
    if (start && (submit || eligible)) entry.recorded_wait = std::max(0s, *start - entry.submitted);
    if (state == JobState::Running || state == JobState::Suspended || (row.has(End) && !end)) reading.flaw = unfinished;
    if (state == JobState::Pending || (row.has(Start) && !start)) reading.flaw = never_ran;
    return reading;
}

/// Nothing, for a step.
Result<std::optional<Reading>> read_line(const SacctHeader& header, std::string_view line) {
    std::optional<Error> first_error;
    for (const SacctRow& row : BERTH_TRY(header.cut(line))) {
        const std::string_view id = row[id_column(row)];
        if (id.contains('.') && id.find_first_of("0123456789") == 0) return std::nullopt;
        Result<Reading> reading = read_job(row);
        if (reading) {
            reading->key = fmt::format("{} {}", id, row[row.has(Submit) ? Submit : Eligible]);
            return std::move(*reading);
        }
        if (!first_error) first_error = reading.error();
    }
    return std::unexpected{first_error.value_or(Error{})};
}

}  // namespace

bool looks_like_sacct(std::string_view text) {
    Lines lines{text, ""};
    const std::string_view first = trim(Lines{lines}.next().value_or(""));
    return !first.starts_with(';') && (first.contains('|') || find_header(lines));
}

Result<Trace> parse_sacct(std::string_view text, const std::string& name) {
    Lines lines{text, name};
    const std::optional<std::string_view> names = find_header(lines);
    if (!names) return fail(name + " has no header that names JobID among its columns", std::string{sacct_hint});
    Result<SacctHeader> header = SacctHeader::parse(*names);
    if (!header) return lines.blame(header.error());

    TraceBuilder builder{name};
    // The listings of several months, put end to end, repeat the header and the jobs that span two.
    std::unordered_set<std::string> seen;
    std::map<std::string, std::pair<std::string_view, std::int64_t>> flawed;  // Unless a later listing has them whole.
    while (auto line = lines.next()) {
        if (line->starts_with(byte_order_mark)) line->remove_prefix(byte_order_mark.size());
        if (line->find_first_not_of("|;, \t") == std::string_view::npos) continue;
        Result<std::optional<Reading>> read = read_line(*header, *line);
        if (!read && SacctHeader::is_header(*line)) {
            if (Result<SacctHeader> next = SacctHeader::parse(*line)) {
                header = std::move(next);
                continue;
            }
        }
        if (!read) return lines.blame(read.error());
        if (!*read) continue;
        auto& [entry, request, flaw, key] = **read;
        entry.request = &request;
        if (flaw)
            flawed[std::move(key)] = {*flaw, entry.number};
        else
            seen.insert(std::move(key)).second ? builder.add(entry) : builder.drop("listed twice", entry.number);
    }
    for (const auto& [key, job] : flawed) {
        if (!seen.contains(key)) builder.drop(job.first, job.second);
    }
    return std::move(builder).finish(std::nullopt);
}

}  // namespace berth::sim
