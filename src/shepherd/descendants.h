/// The processes below this one. A subreaper adopts its orphans, so none of a job's can leave its tree.
#pragma once

namespace berth {

/// Parents get it before their children, so that a script does not go on to its next line first.
void signal_descendants(int number);

}  // namespace berth
