/// A runner's side of berth-pmix, the process that answers its tasks' PMIx calls.
#pragma once

#include <string>
#include <vector>

#include "api/link.h"
#include "shepherd/step/task.h"

namespace berth {

class PmixHelper {
public:
    PmixHelper(const StepPart& part, Streams& streams, Link& srun) : part_{part}, streams_{streams}, srun_{srun} {}
    PmixHelper(const PmixHelper&) = delete;
    ~PmixHelper();

    /// Returns once it serves.
    Result<> start();
    pid_t pid() const { return pid_; }
    /// The entries of the environment by which a task finds it.
    std::span<const std::string> variables_for(TaskName name) const { return variables_.at(name.local); }

    pollfd interest() const { return link_.interest(); }
    /// Passes on to srun what it has for the step's other nodes.
    void serve();
    void deliver(const proto::Post& post);
    void note_exit(TaskName name);
    /// Lets it send what it still owes the other nodes.
    void finish();

private:
    const StepPart& part_;
    Streams& streams_;
    Link& srun_;
    Link link_;
    pid_t pid_ = 0;
    std::string folder_;
    std::vector<std::vector<std::string>> variables_;
};

}  // namespace berth
