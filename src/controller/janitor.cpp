#include "controller/janitor.h"

#include "api/job_file.h"
#include "net/log.h"
#include "store/archive.h"

namespace berth {
namespace {

constexpr auto between_rounds = 1min;
/// Lets commits in.
constexpr auto between_batches = 10ms;

/// It moves once a day at most, so that the archive's files are few.
Time purge_cutoff(Duration age) {
    const Time cutoff = wall_clock() - age;
    return cutoff - cutoff.time_since_epoch() % std::min<Duration>(age, std::chrono::days{1});
}

}  // namespace

Janitor::Janitor(Loop& loop, Scribe& scribe, StoreAddress address, std::function<const Site&()> site)
    : loop_{loop},
      writer_{scribe.thread()},
      store_{scribe.store()},
      address_{std::move(address)},
      site_{std::move(site)},
      timer_{loop} {
    timer_.set(1s, [this] { sweep(); });
}

// A payload stays while its job can be requeued, and its receipt while it can be sent again.
void Janitor::sweep() {
    const Time cutoff = wall_clock() - site_().min_job_age - receipt_lifetime;
    writer_.run([this, cutoff] { return store_.sweep(cutoff); },
                [this](const Result<bool>& has_more) {
                    if (!has_more) return rest(std::unexpected{has_more.error()});
                    *has_more ? timer_.set(between_batches, [this] { sweep(); }) : purge();
                });
}

void Janitor::purge() {
    const Site& site = site_();
    if (!site.purge_after) return rest();
    if (!archivist_) archivist_.emplace(loop_, 1);
    archivist_->run(
        [this, cutoff = purge_cutoff(*site.purge_after), into = site.archive_folder,
         cluster = site.name]() -> Result<std::vector<Job>> {
            Archive archive = BERTH_TRY(Archive::open(address_));
            std::vector<Job> jobs = BERTH_TRY(archive.expired(cutoff));
            if (!jobs.empty() && !into.empty()) BERTH_TRY(write_job_file(into, cluster, jobs));
            return jobs;
        },
        [this](Result<std::vector<Job>> expired) {
            if (!expired) return rest(fail(expired.error().message + "; no job is purged until that is mended"));
            if (expired->empty()) return rest();
            writer_.run([this, jobs = std::move(*expired)] { return store_.purge(jobs); },
                        [this](const Result<>& purged) {
                            purged ? timer_.set(between_batches, [this] { purge(); }) : rest(purged);
                        });
        });
}

void Janitor::rest(const Result<>& outcome) {
    if (!outcome) log::error(outcome.error().message);
    timer_.set(between_rounds, [this] { sweep(); });
}

}  // namespace berth
