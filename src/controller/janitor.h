/// Once a minute, clears the store of the scripts that no job needs and of the history that is too old.
#pragma once

#include <functional>
#include <optional>

#include "model/site.h"
#include "net/loop.h"
#include "store/store.h"

namespace berth {

class Janitor {
public:
    /// `writer` is the one thread that touches `store`, which is in `folder`.
    Janitor(Loop& loop, Workers& writer, Store& store, std::string folder, std::function<const Site&()> site);

private:
    void sweep();
    void purge();
    void rest(const Result<>& outcome = {});

    Loop& loop_;
    Workers& writer_;
    Store& store_;
    const std::string folder_;
    const std::function<const Site&()> site_;
    Timer timer_;
    std::optional<Workers> archivist_;  // Apart from the writer, since ArchiveDir may hang.
};

}  // namespace berth
