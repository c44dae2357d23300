/// A batch job's script, or the copies of a transfer in its place, from its start until it and its TaskEpilog have
/// ended.
#pragma once

#include "shepherd/as_user.h"
#include "shepherd/meter.h"
#include "shepherd/transfer/copier.h"

namespace berth {

class Script {
public:
    /// Saves the script and starts it. One that cannot start has ended at once.
    Script(const Assignment& assignment, Payload payload);
    Script(const Script&) = delete;

    /// Zero once it has ended.
    pid_t pid() const { return script_.pid; }
    /// Zero unless that is running.
    pid_t epilog() const { return epilog_; }

    /// Any process that is not a step's counts as the script's.
    void note(const Death& death);
    void sample();
    Usage usage() const;
    /// Of a transfer.
    TransferProgress progress() const { return read_progress(progress_); }

    /// Adds a line to the job's standard error.
    void leave_note(const std::string& text) const;

    /// Fills in its exit, its usage, and why it could not start or copy.
    void describe(Ending& ending) const;

private:
    Result<> start();
    Result<> start_transfer();

    const Assignment& assignment_;
    Payload payload_;
    Child script_;
    pid_t epilog_ = 0;
    Fd progress_;
    Meter meter_;
    ExitStatus exit_;
    std::string explanation_;
};

}  // namespace berth
