/// Once a minute, clears the store of the scripts that no job needs and of the history that is too old.
#pragma once

#include <functional>
#include <optional>

#include "controller/scribe.h"
#include "model/site.h"

namespace berth {

class Janitor {
public:
    Janitor(Loop& loop, Scribe& scribe, StoreAddress address, std::function<const Site&()> site);

private:
    void sweep();
    void purge();
    void rest(const Result<>& outcome = {});

    Loop& loop_;
    Workers& writer_;
    Store& store_;
    const StoreAddress address_;
    const std::function<const Site&()> site_;
    Timer timer_;
    std::optional<Workers> archivist_;  // Apart from the writer, since ArchiveDir may hang.
};

}  // namespace berth
