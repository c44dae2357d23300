/// Listing jobs, looking at one, and acting on it.

#include <fmt/core.h>

#include "base/text.h"
#include "cli/facts/step.h"
#include "cli/live/usage.h"
#include "cli/queries.h"
#include "cli/seff/efficiency.h"
#include "webapi/job_view.h"
#include "webapi/routes.h"

namespace berth::webapi {
namespace {

constexpr std::int64_t most_rows = 1000;
constexpr std::int64_t most_offset = 100'000;

class Search {
public:
    Search(const std::string& text, bool only_apps)
        : text_{to_lower(text)}, words_{split(text_, ' ')}, only_apps_{only_apps} {}
    Search(const Search&) = delete;

    bool finds(const Job& job) const {
        if (only_apps_ && job.request().app.empty()) return false;
        if (words_.empty()) return true;
        const std::string about = to_lower(fmt::format("{} {} {} {} {} {} {}", id_of(job), job.request().name,
                                                       job.owner().user, job.request().account, job.partitions(),
                                                       to_string(job.state), job.run ? job.run->node_list : ""));
        return std::ranges::all_of(words_, [&](std::string_view word) { return about.contains(word); });
    }

private:
    std::string text_;
    std::vector<std::string_view> words_;
    bool only_apps_;
};

/// The first so many of the jobs that it is given, which may be millions.
class Page {
public:
    Page(const Search& search, std::size_t size) : search_{search}, size_{size} {}

    void add(std::vector<Job>& jobs, bool are_past) {
        for (Job& job : jobs) {
            if (has_ended(job.state) != are_past || !search_.finds(job)) continue;
            kept_.push_back(std::move(job));
            ++total_;
        }
        if (kept_.size() > 2 * size_ + 10'000) trim();
    }

    std::span<const Job> from(std::size_t offset) {
        trim();
        return std::span{kept_}.subspan(std::min(offset, kept_.size()));
    }
    std::size_t total() const { return total_; }

private:
    void trim() {
        const auto rank = [](const Job& job) {
            const auto id = std::int64_t{std::to_underlying(job.id)};
            if (has_ended(job.state)) return std::tuple{0, -job.ending->time.time_since_epoch().count(), -id};
            return job.run ? std::tuple{0, std::int64_t{0}, -id} : std::tuple{1, -std::int64_t{job.priority}, id};
        };
        const auto end = kept_.begin() + static_cast<std::ptrdiff_t>(std::min(size_, kept_.size()));
        std::ranges::partial_sort(kept_, end, {}, rank);
        kept_.erase(end, kept_.end());
    }

    const Search& search_;
    std::size_t size_;
    std::vector<Job> kept_;
    std::size_t total_ = 0;
};

Verdict<Json> why(Call& call, const Job& job) {
    proto::Request request;
    encode(job.is_range() ? JobRef{job.submission()} : cli::ref_to(job), *request.mutable_explain()->mutable_job());
    Json lines = Json::array();
    for (const proto::Reply reply = BERTH_TRY(call.client.call(request));
         const auto& line : reply.explanation().lines())
        lines.push_back(
            {{"text", line.text()}, {"time", line.has_time() ? Json(line.time()) : Json{}}, {"depth", line.depth()}});
    return lines;
}

Verdict<Json> efficiency(Call& call, const Job& listed, Time now) {
    if (!listed.run || (!has_ended(listed.state) && !is_mine(listed))) return Json{};
    std::vector<Job> jobs = BERTH_TRY(cli::recall_jobs(call.client, {cli::ref_to(listed)}));
    cli::add_script_steps(jobs);
    const auto job = std::ranges::find(jobs, listed.id, &Job::id);
    if (job == jobs.end() || !job->run || !cli::measure_running_steps(StateDir::find(), *job, now)) return Json{};
    const cli::seff::Consumption used = cli::seff::consumption_of(*job);
    const Tres& held = job->run->held;
    const std::chrono::duration<double> elapsed = std::max(1s, job->elapsed(now));
    const double peak = static_cast<double>(used.memory_kib) / 1024;
    return Json{
        {"cpu", std::min(1.0, used.cpu / (elapsed * held.cpus))},
        {"memory", held.memory.count() > 0 ? Json(peak / static_cast<double>(held.memory.count())) : Json{}},
        {"peak_memory", std::lround(peak)},
        {"time", job->time_limit < unlimited ? Json(elapsed / job->time_limit) : Json{}},
    };
}

Verdict<Json> act(Call& call, proto::ActOnJobs action) {
    const Result<JobRef> ref = parse_job_ref(call.id);
    if (!ref) return refuse(Denial::InvalidJobId, ref.error().hint);
    const cli::Outcomes outcomes = BERTH_TRY(cli::act_on_jobs(call.client, {.jobs = {*ref}}, std::move(action)));
    if (!outcomes.failures.empty()) return std::unexpected{outcomes.failures.front().refusal};
    return Json::object();
}

template <auto choose>
Verdict<Json> act(Call& call) {
    proto::ActOnJobs action;
    (action.*choose)();
    return act(call, std::move(action));
}

}  // namespace

Verdict<Json> get_jobs(Call& call) {
    const bool are_past = BERTH_TRY(call.choice("when", "live|past")) == "past";
    const std::int64_t offset = BERTH_TRY(call.number("offset", 0, most_offset));
    const Search search{call.query["search"], BERTH_TRY(call.choice("only", "any|apps")) == "apps"};
    Page page{search, static_cast<std::size_t>(offset + BERTH_TRY(call.number("limit", 50, most_rows)))};
    cli::JobSelection selection;
    if (BERTH_TRY(call.choice("whose", "mine|all")) == "mine") selection.users = {call.user};

    const Time now = wall_clock();
    if (are_past) {
        proto::ListHistory query;
        *query.mutable_filter() = cli::to_filter(selection);
        query.set_since((now - std::chrono::days{BERTH_TRY(call.number("days", 7, 366))}).time_since_epoch().count());
        BERTH_TRY(call.client.list_history(query, [&](std::vector<Job>& jobs) { page.add(jobs, true); }));
    } else {
        proto::ListJobs query;
        *query.mutable_filter() = cli::to_filter(selection);
        query.set_with_forecasts(true);
        query.set_with_hidden(!selection.users.empty());
        BERTH_TRY(call.client.list_jobs(query, [&](std::vector<Job>& jobs) { page.add(jobs, false); }));
    }
    const PortalRules rules = BERTH_TRY(call.rules());
    Json rows = Json::array();
    for (const Job& job : page.from(offset)) rows.push_back(describe_job(job, rules, now));
    return Json{{"jobs", std::move(rows)}, {"total", page.total()}};
}

Verdict<Json> get_job(Call& call) {
    const Job job = BERTH_TRY(find_job(call));
    const Time now = wall_clock();
    Json detail = describe_job(job, BERTH_TRY(call.rules()), now);
    const bool has_log = is_mine(job) && job.run && job.request().kind == JobKind::Batch;
    const bool is_own_app = is_mine(job) && !job.request().app.empty();
    detail["why"] = BERTH_TRY(why(call, job));
    detail["folder"] = job.files->work_dir;
    detail["has_log"] = has_log;
    detail["has_error_log"] = has_log && stream_path(job, Stream::Error) != stream_path(job, Stream::Output);
    detail["efficiency"] = BERTH_TRY(efficiency(call, job, now));
    detail["is_ready"] =
        is_own_app && job.state == JobState::Running && (detail["app_kind"] == "terminal" || attach_to_app(job, false));
    detail["problem"] = is_own_app && job.state == JobState::Failed ? Json(last_words(job)) : Json{};
    return detail;
}

Verdict<Json> cancel_job(Call& call) { return act<&proto::ActOnJobs::mutable_cancel>(call); }
Verdict<Json> hold_job(Call& call) { return act<&proto::ActOnJobs::mutable_hold>(call); }
Verdict<Json> release_job(Call& call) { return act<&proto::ActOnJobs::mutable_release>(call); }

Verdict<Json> extend_job(Call& call) {
    const Duration more{call.body.at("by").get<std::int64_t>()};
    if (more <= 0s || more >= unlimited) return bad_input("`by` must be a number of seconds above zero");
    proto::ActOnJobs action;
    action.mutable_update()->set_time_limit_change(Duration{std::chrono::ceil<std::chrono::minutes>(more)}.count());
    return act(call, std::move(action));
}

}  // namespace berth::webapi
