#include "controller/scribe.h"

#include <algorithm>
#include <future>

#include "api/convert.h"
#include "net/log.h"

namespace berth {
namespace {

constexpr auto lull = 50ms;
/// With fewer, a thread costs more than it saves.
constexpr std::size_t messages_worth_a_thread = 100;

/// It changes only the messages, and needs nothing of the commit.
Result<> prepare_launches(Store& store, Effects& effects) {
    complete_launches(effects);
    const auto& fresh = effects.changes.submissions;
    std::vector<std::pair<JobId, proto::Payload*>> stored;
    std::optional<std::pair<AgentId, JobId>> last_sent;
    for (Outgoing& outgoing : effects.messages) {
        if (!outgoing.payload_of || last_sent == std::pair{outgoing.agent, *outgoing.payload_of}) continue;
        const JobId submission = *outgoing.payload_of;
        last_sent = {outgoing.agent, submission};
        proto::Payload& payload = *outgoing.message.mutable_launch()->mutable_payload();
        const auto own =
            std::ranges::lower_bound(fresh, submission, {}, [](const auto& each) { return each.first.job; });
        if (own != fresh.end() && own->first.job == submission)
            encode(own->second, payload);
        else
            stored.emplace_back(submission, &payload);
    }
    return store.read_payloads(stored);
}

Result<> add_scripts(Store& store, Effects& effects) {
    for (const auto& [channel, submission] : effects.scripts) {
        proto::Payload payload;
        BERTH_TRY(store.read_payloads({{{submission, &payload}}}));
        proto::Reply reply;
        reply.set_script(payload.script());
        if (!payload.has_script())
            reply = refusal_reply({Denial::InvalidJobId, "a script is deleted some minutes after its job ends"});
        effects.messages.push_back(answer(channel, reply));
    }
    return {};
}

}  // namespace

Scribe::Scribe(Loop& loop, Store store, Handlers handlers)
    : store_{std::move(store)}, handlers_{std::move(handlers)}, lull_{loop}, next_measure_{loop}, writer_{loop, 1} {}

bool Scribe::is_needed_for(const Effects& effects) {
    return !effects.changes.empty() || !effects.scripts.empty() ||
           std::ranges::any_of(effects.messages, [](const Outgoing& each) { return each.payload_of.has_value(); });
}

void Scribe::put_through(Time now, Effects effects, std::move_only_function<void(Result<Effects>)> then) {
    lull_.cancel();
    const bool has_submissions = !effects.changes.submissions.empty();
    writer_.run(
        [this, now, effects = std::move(effects)]() mutable -> Result<Effects> {
            const bool is_large = effects.messages.size() >= messages_worth_a_thread;
            std::future prepared = std::async(is_large ? std::launch::async : std::launch::deferred,
                                              [&] { return prepare_launches(store_, effects); });
            BERTH_TRY(store_.commit(now, effects.changes));
            BERTH_TRY(prepared.get());
            BERTH_TRY(add_scripts(store_, effects));
            return std::move(effects);
        },
        [this, has_submissions, then = std::move(then)](Result<Effects> stored) mutable {
            if (has_submissions) measure();
            lull_.set(lull, [this] {
                writer_.run([this] { return store_.rest(); },
                            [](const Result<>& rested) {
                                if (!rested) log::error(rested.error().message);
                            });
            });
            then(std::move(stored));
        });
}

void Scribe::start_afresh() {
    has_room_ = true;
    measure();
}

void Scribe::measure() {
    writer_.run([this, jobs = handlers_.count_jobs()] { return store_.keep_room(jobs); },
                [this](const Result<>& room) { note_room(room); });
}

void Scribe::note_room(const Result<>& room) {
    next_measure_.set(1s, [this] { measure(); });
    const bool had_room = std::exchange(has_room_, room.has_value());
    if (had_room && !room) log::error("new jobs are refused: " + room.error().message);
    if (!had_room && room) log::info("the store has room again");
    if (!had_room || !room) handlers_.room_changed(room);
}

}  // namespace berth
