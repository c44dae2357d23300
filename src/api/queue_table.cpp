#include "api/queue_table.h"

#include <fmt/core.h>

#include "base/columns.h"
#include "base/text.h"
#include "syntax/date.h"

namespace berth {

std::string format_queue_table(const proto::ClusterView& view, Time now) {
    std::vector<Cells> rows{{"Queues", "Jobs Running", "Jobs Waiting", "Idle Nodes"}, {}};
    for (const proto::QueueStatus& queue : view.queues()) {
        rows.push_back({queue.name(), std::to_string(queue.running()), std::to_string(queue.waiting()),
                        std::to_string(queue.idle_nodes())});
    }
    return fmt::format("Queue status of {} at {}\n{}", printable(view.name()), format_date(now),
                       format_columns("<>>>", rows));
}

}  // namespace berth
