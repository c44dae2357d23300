/// The thread that writes the store, and its watch on the room there.
#pragma once

#include <functional>

#include "core/effects.h"
#include "net/loop.h"
#include "store/store.h"

namespace berth {

class Scribe {
public:
    struct Handlers {
        std::function<std::size_t()> count_jobs;
        std::function<void(const Result<>&)> room_changed;
    };

    Scribe(Loop& loop, Store store, Handlers handlers);

    static bool is_needed_for(const Effects& effects);

    /// Commits the changes, and adds to the messages what only the store has.
    void put_through(Time now, Effects effects, std::move_only_function<void(Result<Effects>)> then);

    /// Has `room_changed` called if the room is short, even if it was before.
    void start_afresh();

    /// For other work on the store, which only this thread may touch.
    Workers& thread() { return writer_; }
    Store& store() { return store_; }

private:
    void measure();
    void note_room(const Result<>& room);

    Store store_;
    Handlers handlers_;
    bool has_room_ = true;
    Timer lull_;
    Timer next_measure_;
    Workers writer_;
};

}  // namespace berth
