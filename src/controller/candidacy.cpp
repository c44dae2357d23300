#include "controller/candidacy.h"

#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <thread>

#include <fmt/format.h>

#include "api/pulse.h"
#include "api/trust_files.h"
#include "controller/controller.h"
#include "controller/founding.h"
#include "net/log.h"
#include "store/backup.h"
#include "store/election.h"

namespace berth {
namespace {

using Clock = Election::Clock;

constexpr auto between_beats = 500ms;
constexpr auto between_looks = 250ms;
/// After a failure, so that another gets its turn.
constexpr auto stand_back = 4 * between_looks;

/// Beats on a thread of its own, since the loop may take longer than a lease to read the store. It resigns at its end,
/// if it has not before.
class Lead {
public:
    Lead(Election& election, Epoch epoch)
        : election_{election}, epoch_{epoch}, thread_{[this](const std::stop_token& stop) { keep(stop); }} {}

    Result<> check(std::chrono::milliseconds solitude) const {
        if (is_lost_) return fail("another controller has taken the lead");
        if (Clock::now() - last_beat_.load() >= Election::lease) return fail("the lead was not renewed in time");
        if (solitude >= longest_solitude && Clock::now() - last_unrivalled_.load() >= longest_solitude)
            return fail("no other host is heard, and a standby may do better");
        return {};
    }

    void resign() { thread_.request_stop(); }

private:
    void keep(const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock{mutex};
        std::condition_variable_any pause;
        while (!pause.wait_for(lock, stop, between_beats, [&] { return stop.stop_requested(); })) {
            const Clock::time_point now = Clock::now();
            const Result<bool> leads = election_.beat(epoch_);
            if (leads == true) last_beat_ = now;
            if (leads == false) is_lost_ = true;
            if (leads != true || election_.has_rival() != true) last_unrivalled_ = now;
        }
        std::ignore = election_.resign(epoch_);
    }

    Election& election_;
    const Epoch epoch_;
    std::atomic<Clock::time_point> last_beat_ = Clock::now();
    std::atomic<Clock::time_point> last_unrivalled_ = Clock::now();
    std::atomic<bool> is_lost_ = false;
    std::jthread thread_;
};

Epoch stand_by(Election& election) {
    for (std::string said;; std::this_thread::sleep_for(between_looks)) {
        const Result<std::optional<Epoch>> won = election.stand(Clock::now());
        if (won && *won) return **won;
        const std::string news = won ? "standing by while " + election.leader() + " leads" : won.error().message;
        if (std::exchange(said, news) != news) won ? log::info(news) : log::warn(news);
    }
}

/// After a wait the configuration is read again, since it may have changed while another led.
Result<> lead(Election& election, Epoch epoch, bool has_waited, Charter charter, RunnableSite& site,
              const std::function<void()>& ready) {
    log::info(fmt::format("taking the lead, in epoch {}", std::to_underlying(epoch)));
    Lead lead{election, epoch};
    charter.store.epoch = charter.installation.epoch = epoch;
    charter.check_lead = [&](std::chrono::milliseconds solitude) { return lead.check(solitude); };
    charter.resign = [&] { lead.resign(); };
    if (has_waited) {
        if (Result<RunnableSite> read = read_site(charter.source))
            site = std::move(*read);
        else
            log::error(read.error().message + "; the configuration stays as it was");
    }
    return serve(charter, site, ready);
}

Result<> take_turns(const Charter& charter, RunnableSite site, const std::function<void()>& ready) {
    if (charter.installation.fleet == Fleet::Joined) BERTH_TRY(check_is_listed(site.headquarters));
    // The folder's lock shows that any earlier controller of this name has gone.
    Election election =
        BERTH_TRY(Election::enter(charter.store.url, charter.installation.host + ':' + charter.dir.path()));
    bool is_ready = false;
    const auto say_ready = [&] {
        if (!std::exchange(is_ready, true)) ready();
    };
    for (std::optional<Epoch> epoch = BERTH_TRY(election.stand(Clock::now()));; epoch.reset()) {
        if (!epoch) say_ready();
        const Result<> fate = lead(election, epoch ? *epoch : stand_by(election), !epoch, charter, site, say_ready);
        if (fate || !is_ready) return fate;
        log::error("giving up the lead: " + fate.error().message);
        std::this_thread::sleep_for(stand_back);
    }
}

}  // namespace

Result<> run_controller(const StateDir& dir, const SiteSource& given, const std::function<void()>& ready) {
    const SiteSource source = BERTH_TRY(source_for(dir, given));
    RunnableSite site = BERTH_TRY(read_site(source));
    const Fleet fleet = TrustFiles{dir}.is_member()    ? Fleet::Joined
                        : source.configuration.empty() ? Fleet::ThisMachine
                                                       : Fleet::Emulated;
    const Charter charter{
        dir, source, {Uid{::geteuid()}, real_hostname(), source.configuration, fleet}, store_of(dir, site)};
    BERTH_TRY(check_nothing_left_behind(charter.store));
    return charter.store.is_shared() ? take_turns(charter, std::move(site), ready)
                                     : serve(charter, std::move(site), ready);
}

}  // namespace berth
