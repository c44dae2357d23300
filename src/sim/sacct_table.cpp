#include "sim/sacct_table.h"

#include <algorithm>
#include <cctype>

#include "sim/lines.h"

namespace berth::sim {
namespace {

using enum Column;

/// In the order of the enum.
constexpr std::array<std::string_view, column_count> column_names{
    "JobID",     "JobIDRaw",     "User",      "UID",    "Account", "Partition",  "QOS",
    "State",     "Submit",       "Eligible",  "Start",  "End",     "Elapsed",    "ElapsedRaw",
    "Timelimit", "TimelimitRaw", "AllocCPUS", "NCPUS",  "ReqCPUS", "AllocNodes", "NNodes",
    "ReqNodes",  "AllocTRES",    "ReqTRES",   "ReqMem", "ReqGRES", "Constraints"};

constexpr auto free_text_names = std::to_array<std::string_view>(
    {"JobName", "Comment", "AdminComment", "SystemComment", "SubmitLine", "WorkDir", "Container", "Extra"});

/// More than any name or constraint holds, and few enough to try every way.
constexpr std::size_t most_surplus = 100;

bool is_letter(char letter) { return std::isalpha(static_cast<unsigned char>(letter)) != 0; }

template <std::size_t count>
std::optional<std::size_t> place_of(std::string_view name, const std::array<std::string_view, count>& names) {
    const auto found = std::ranges::find_if(names, [&](auto each) { return equals_ignoring_case(each, name); });
    return found == names.end() ? std::nullopt : std::optional<std::size_t>{found - names.begin()};
}

/// What follows the first name, without spaces.
std::string delimiter_of(std::string_view header) {
    const auto* const first = std::ranges::find_if_not(header, is_letter);
    std::string delimiter{first, std::find_if(first, header.end(), is_letter)};
    std::erase(delimiter, ' ');
    return delimiter;
}

std::vector<std::string_view> pieces_of(std::string_view line, std::string_view delimiter) {
    std::vector<std::string_view> pieces;
    for (std::size_t end = 0; (end = line.find(delimiter)) != std::string_view::npos;) {
        pieces.push_back(line.substr(0, end));
        line.remove_prefix(end + delimiter.size());
    }
    pieces.push_back(line);
    return pieces;
}

Result<> check_columns(const std::vector<std::optional<Column>>& columns) {
    const auto has = [&](auto... any) { return (... || (std::ranges::count(columns, any) > 0)); };
    const auto lack = [](std::string_view what) {
        return fail(fmt::format("the header has no column for {}", what), std::string{sacct_hint});
    };
    if (!has(JobId, JobIdRaw)) return lack("a job's id (JobID)");
    if (!has(Submit, Eligible)) return lack("when a job was submitted (Submit)");
    if (!has(Elapsed, ElapsedRaw) && !(has(Start) && has(End)))
        return lack("how long a job ran (Elapsed, or Start and End)");
    if (!has(AllocCpus, Ncpus, ReqCpus, AllocTres, ReqTres)) return lack("a job's size (AllocTRES or AllocCPUS)");
    return {};
}

}  // namespace

std::unexpected<Error> SacctRow::blame(Column column, std::string_view what, std::string hint) const {
    return fail(fmt::format("{} is {}, which is not {}", column_names[std::to_underlying(column)],
                            quoted((*this)[column]), what),
                std::move(hint));
}

bool SacctHeader::is_header(std::string_view line) {
    line = trim(line);
    const std::string text = to_lower(line);
    return text.contains("jobid") && !text.contains("sacct") && !line.starts_with(';');
}

Result<SacctHeader> SacctHeader::parse(std::string_view line) {
    SacctHeader header;
    header.delimiter_ = delimiter_of(trim(line));
    if (line.contains('|') && !header.delimiter_.contains('|')) header.delimiter_ = "|";
    if (header.delimiter_.empty())
        return fail("this is sacct's table for people, which cuts values short", std::string{sacct_hint});
    for (const std::string_view name : pieces_of(line, header.delimiter_)) {
        if (place_of(trim(name), free_text_names)) header.free_texts_.push_back(header.columns_.size());
        header.columns_.push_back(
            place_of(trim(name), column_names).transform([](std::size_t place) { return static_cast<Column>(place); }));
    }
    BERTH_TRY(check_columns(header.columns_));
    const auto is_list = [](std::optional<Column> column) { return column == ReqTres || column == AllocTres; };
    if (header.delimiter_ == "," && std::ranges::any_of(header.columns_, is_list))
        return fail("commas part both the columns and the items of ReqTRES and AllocTRES", std::string{sacct_hint});
    return header;
}

Result<std::vector<SacctRow>> SacctHeader::cut(std::string_view line) const {
    const std::vector<std::string_view> pieces = pieces_of(line, delimiter_);
    std::vector<std::size_t> surplus(columns_.size());
    if (pieces.size() == columns_.size()) return std::vector{row_of(pieces, surplus)};

    std::vector<SacctRow> rows;
    if (pieces.size() > columns_.size() && pieces.size() - columns_.size() <= most_surplus) {
        const std::size_t extra = pieces.size() - columns_.size();
        const auto constraints = static_cast<std::size_t>(std::ranges::find(columns_, Constraints) - columns_.begin());
        const bool has_constraints = constraints < columns_.size();
        if (has_constraints) {
            surplus[constraints] = extra;
            rows.push_back(row_of(pieces, surplus));
        }
        for (std::size_t in_text = has_constraints ? 1 : extra; in_text <= extra; ++in_text) {
            if (has_constraints) surplus[constraints] = extra - in_text;
            for (const std::size_t text : free_texts_) {
                surplus[text] = in_text;
                rows.push_back(row_of(pieces, surplus));
                surplus[text] = 0;
            }
        }
    }
    if (!rows.empty()) return rows;
    return fail(
        fmt::format("it has {}, and the header has {}", counted(std::ssize(pieces), "value"), columns_.size()),
        free_texts_.empty() ? "" : "a job's name, comment or command may hold a line break; leave such columns out");
}

SacctRow SacctHeader::row_of(const std::vector<std::string_view>& pieces,
                             const std::vector<std::size_t>& surplus) const {
    SacctRow row;
    std::size_t first = 0;
    for (std::size_t place = 0; place < columns_.size(); ++place) {
        const std::size_t last = first + surplus[place];
        if (const std::optional<Column>& column = columns_[place])
            row.values_[std::to_underlying(*column)] = trim({pieces[first].begin(), pieces[last].end()});
        first = last + 1;
    }
    return row;
}

}  // namespace berth::sim
