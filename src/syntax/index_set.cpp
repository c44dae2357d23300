#include "syntax/index_set.h"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "base/text.h"

namespace berth {
namespace {

using Run = IndexSet::Run;
using Runs = std::vector<Run>;

std::uint32_t count_of(Run run) { return (run.last - run.first) / run.step + 1; }
bool is_single(Run run) { return run.first == run.last; }
Run single(std::uint32_t index) { return {index, index, 1}; }

/// The members up to `bound`, which is at least the first.
Run up_to(Run run, std::uint32_t bound) {
    const std::uint32_t last = std::min(run.last, bound);
    run.last = last - (last - run.first) % run.step;
    return is_single(run) ? single(run.first) : run;
}

/// The members above `bound`.
std::optional<Run> above(Run run, std::uint32_t bound) {
    if (bound >= run.last) return std::nullopt;
    if (bound >= run.first) run.first = up_to(run, bound).last + run.step;
    return is_single(run) ? single(run.first) : run;
}

/// Adds a run that starts after all of `runs`, and joins it to them where one stride covers both.
void add_run(Runs& runs, Run run) {
    if (!runs.empty()) {
        Run& tail = runs.back();
        const std::uint32_t gap = run.first - tail.last;
        const auto strides_by_gap = [gap](Run other) { return is_single(other) || other.step == gap; };
        if (strides_by_gap(tail) && strides_by_gap(run)) {
            if (gap == 1 || !is_single(tail) || !is_single(run)) {
                tail = {tail.first, run.last, gap};
                return;
            }
            // Any two numbers are evenly spaced: it takes a third to show a stride.
            if (Run* const before = runs.size() > 1 ? &tail - 1 : nullptr;
                before != nullptr && is_single(*before) && tail.first - before->last == gap) {
                *before = {before->first, run.last, gap};
                runs.pop_back();
                return;
            }
        }
    }
    runs.push_back(run);
}

/// Makes `index` a member or not, by writing anew the runs around `place`.
void rewrite(Runs& runs, Runs::iterator place, std::uint32_t index, bool is_member) {
    const auto from = place - std::min<std::ptrdiff_t>(2, place - runs.begin());
    const auto to = place + std::min<std::ptrdiff_t>(2, runs.end() - place);
    Runs fresh;
    for (const Run run : std::span{from, to}) {
        if (run.first < index) add_run(fresh, up_to(run, index - 1));
    }
    if (is_member) add_run(fresh, single(index));
    for (const Run run : std::span{from, to}) {
        if (const auto rest = above(run, index)) add_run(fresh, *rest);
    }
    runs.insert(runs.erase(from, to), fresh.begin(), fresh.end());
}

/// Walks through a set's members, many at a time.
class Cursor {
public:
    explicit Cursor(std::span<const Run> runs) : rest_{runs} { next_run(); }

    bool done() const { return !run_; }
    Run run() const { return *run_; }

    /// Passes the current run's members up to `bound`, and returns them.
    Run take(std::uint32_t bound) {
        const Run taken = up_to(*run_, bound);
        run_ = above(*run_, bound);
        if (!run_) next_run();
        return taken;
    }

private:
    void next_run() {
        if (rest_.empty()) return;
        run_ = rest_.front();
        rest_ = rest_.subspan(1);
    }

    std::span<const Run> rest_;
    std::optional<Run> run_;
};

/// Which members of two sets go into the result.
struct Keep {
    bool left_only;
    bool both;
    bool right_only;
};

/// Takes from two cursors that stand on the same member. `fine` has the shorter stride.
void take_shared(Cursor& fine, Cursor& coarse, bool keep_fine_only, bool keep_both, Runs& result) {
    const bool nested = coarse.run().step % fine.run().step == 0;
    const bool leaves_holes = keep_fine_only && !keep_both && coarse.run().step != fine.run().step;
    const std::uint32_t bound =
        nested && !leaves_holes ? std::min(fine.run().last, coarse.run().last) : fine.run().first;
    const Run all = fine.take(bound);
    const Run shared = coarse.take(bound);
    if (keep_both) add_run(result, keep_fine_only ? all : shared);
}

Runs combine(std::span<const Run> left_runs, std::span<const Run> right_runs, Keep keep) {
    Runs result;
    Cursor left{left_runs};
    Cursor right{right_runs};
    const auto take_lone = [&](Cursor& from, const Cursor& other, bool wanted) {
        const Run run = from.take(other.done() ? from.run().last : other.run().first - 1);
        if (wanted) add_run(result, run);
    };
    while (!left.done() || !right.done()) {
        if (right.done() || (!left.done() && left.run().first < right.run().first)) {
            take_lone(left, right, keep.left_only);
        } else if (left.done() || right.run().first < left.run().first) {
            take_lone(right, left, keep.right_only);
        } else if (left.run().step <= right.run().step) {
            take_shared(left, right, keep.left_only, keep.both, result);
        } else {
            take_shared(right, left, keep.right_only, keep.both, result);
        }
    }
    return result;
}

Result<Run> parse_run(std::string_view text) {
    const std::size_t dash = text.find('-');
    const std::size_t colon = text.find(':');
    const auto first = parse_number<std::uint32_t>(text.substr(0, dash));
    const auto last = dash == text.npos
                          ? first
                          : parse_number<std::uint32_t>(text.substr(0, colon).substr(std::min(dash + 1, colon)));
    const auto step = colon == text.npos ? 1 : parse_number<std::uint32_t>(text.substr(colon + 1));
    if (!first || !last || !step) return fail(fmt::format("\"{}\" is not N, N-M or N-M:STEP", text));
    if (*last < *first) return fail(fmt::format("the range {} runs backwards", text));
    if (*step == 0) return fail(fmt::format("the range {} has a step of zero", text));
    if (*last >= IndexSet::limit)
        return fail(fmt::format("{} is above {}, the highest index", *last, IndexSet::limit - 1));
    return up_to({*first, *last, *step}, *last);
}

/// Overlapping strides have no short form, so they are joined member by member.
Result<Runs> join_overlapping(const Runs& items) {
    constexpr std::uint64_t most_members = 4 * std::uint64_t{IndexSet::limit};
    std::uint64_t members = 0;
    for (const Run item : items) members += count_of(item);
    if (members > most_members) return fail(fmt::format("the ranges overlap, and name over {} indices", most_members));

    std::vector<bool> present(std::ranges::max(items, {}, &Run::last).last + 1);
    for (const Run item : items) {
        for (std::uint32_t index = item.first; index <= item.last; index += item.step) present[index] = true;
    }
    Runs runs;
    for (std::uint32_t index = 0; index < present.size(); ++index) {
        if (present[index]) add_run(runs, single(index));
    }
    return runs;
}

/// All of `runs` as one, if their members are evenly spaced.
std::optional<Run> as_one_run(std::span<const Run> runs) {
    Run whole = runs.front();
    for (const Run run : runs.subspan(1)) {
        const std::uint32_t gap = run.first - whole.last;
        if ((!is_single(whole) && whole.step != gap) || (!is_single(run) && run.step != gap)) return std::nullopt;
        whole = {whole.first, run.last, gap};
    }
    return whole;
}

std::string format_run(Run run) {
    if (is_single(run)) return std::to_string(run.first);
    if (run.step == 1) return std::to_string(run.first) + '-' + std::to_string(run.last);
    return fmt::format("{}-{}:{}", run.first, run.last, run.step);
}

}  // namespace

IndexSet::IndexSet(Run run) : runs_{up_to(run, run.last)} {}

Result<IndexSet> IndexSet::parse(std::string_view text) {
    Runs items;
    for (const std::string_view item : split(text, ',')) {
        if (!item.empty()) items.push_back(BERTH_TRY(parse_run(item)));
    }
    std::ranges::sort(items, {}, &Run::first);

    IndexSet set;
    if (std::ranges::adjacent_find(items, [](Run a, Run b) { return b.first <= a.last; }) != items.end()) {
        set.runs_ = BERTH_TRY(join_overlapping(items));
    } else {
        for (const Run item : items) add_run(set.runs_, item);
    }
    return set;
}

std::uint32_t IndexSet::size() const {
    std::uint32_t count = 0;
    for (const Run run : runs_) count += count_of(run);
    return count;
}

bool IndexSet::contains(std::uint32_t index) const {
    const auto run = std::ranges::lower_bound(runs_, index, {}, &Run::last);
    return run != runs_.end() && run->first <= index && (index - run->first) % run->step == 0;
}

std::vector<std::uint32_t> IndexSet::to_vector() const {
    std::vector<std::uint32_t> members;
    members.reserve(size());
    for (const Run run : runs_) {
        for (std::uint32_t i = 0; i < count_of(run); ++i) members.push_back(run.first + i * run.step);
    }
    return members;
}

void IndexSet::insert(std::uint32_t index) {
    if (empty() || index > back()) {
        add_run(runs_, single(index));
    } else if (!contains(index)) {
        rewrite(runs_, std::ranges::lower_bound(runs_, index, {}, &Run::last), index, true);
    }
}

void IndexSet::append(Run run) { add_run(runs_, run); }

void IndexSet::erase(std::uint32_t index) {
    if (!contains(index)) return;
    const auto run = std::ranges::lower_bound(runs_, index, {}, &Run::last);
    if (run->first == index && !is_single(*run)) {
        *run = *above(*run, index);
    } else {
        rewrite(runs_, run, index, false);
    }
}

IndexSet IndexSet::operator|(const IndexSet& other) const {
    IndexSet set;
    set.runs_ = combine(runs_, other.runs_, {.left_only = true, .both = true, .right_only = true});
    return set;
}

IndexSet IndexSet::operator&(const IndexSet& other) const {
    IndexSet set;
    set.runs_ = combine(runs_, other.runs_, {.left_only = false, .both = true, .right_only = false});
    return set;
}

IndexSet IndexSet::operator-(const IndexSet& other) const {
    IndexSet set;
    set.runs_ = combine(runs_, other.runs_, {.left_only = true, .both = false, .right_only = false});
    return set;
}

bool IndexSet::operator==(const IndexSet& other) const {
    return size() == other.size() && (*this & other).size() == size();
}

std::string IndexSet::to_list() const { return fmt::to_string(fmt::join(to_vector(), ",")); }

std::string IndexSet::to_string() const {
    if (empty()) return {};
    if (const auto whole = as_one_run(runs_); whole && count_of(*whole) > 5 && whole->last - whole->first > 10) {
        return format_run(*whole);
    }

    // Slurm spells out every other stride. So does this, while that stays short.
    constexpr std::uint32_t most_spelt_out = 256;
    Runs pieces;
    const auto add = [&](Run run) {
        if (!pieces.empty() && pieces.back().step == 1 && run.step == 1 && pieces.back().last + 1 == run.first) {
            pieces.back().last = run.last;
        } else {
            pieces.push_back(run);
        }
    };
    for (const Run run : runs_) {
        if (run.step == 1 || count_of(run) > most_spelt_out) {
            add(run);
        } else {
            for (std::uint32_t i = 0; i < count_of(run); ++i) add(single(run.first + i * run.step));
        }
    }
    std::string text;
    for (const Run piece : pieces) text += (text.empty() ? "" : ",") + format_run(piece);
    return text;
}

}  // namespace berth
