#include "controller/scribe.h"

#include <algorithm>

#include "api/convert.h"
#include "net/log.h"

namespace berth {
namespace {

constexpr auto lull = 50ms;

Result<> add_payloads(Store& store, Effects& effects) {
    std::vector<std::pair<JobId, proto::Payload*>> wanted;
    std::optional<std::pair<AgentId, JobId>> last_sent;
    for (Outgoing& outgoing : effects.messages) {
        if (!outgoing.payload_of || last_sent == std::pair{outgoing.agent, *outgoing.payload_of}) continue;
        last_sent = {outgoing.agent, *outgoing.payload_of};
        wanted.emplace_back(*outgoing.payload_of, outgoing.message.mutable_launch()->mutable_payload());
    }
    return store.read_payloads(wanted);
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
    const bool has_submissions = !effects.changes.submissions.empty();
    writer_.run(
        [this, now, effects = std::move(effects)]() mutable -> Result<Effects> {
            BERTH_TRY(store_.commit(now, effects.changes));
            complete_launches(effects);
            BERTH_TRY(add_payloads(store_, effects));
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
