/// srun while its step runs: one loop over the nodes, the controller, its own streams and its signals.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/live/attachment.h"
#include "cli/live/attendee.h"
#include "cli/srun/outlet.h"
#include "cli/srun/streams.h"
#include "cli/srun/tally.h"

namespace berth::cli::srun {

class Session {
public:
    /// The attendee has been granted its step.
    Session(const JobOptions& options, Attendee& attendee, SignalQueue& signals, Streams streams,
            proto::StartTasks start);

    /// Returns srun's exit status, once the step's end is stored and its output is written.
    int run();

private:
    struct Node {
        Attachment attachment;
        bool takes_input = false;
        bool owes_input_taken = false;
        bool is_done = false;
        Instant retired_until;  // See `next_dial`.
    };

    /// What is waiting for a moment to come.
    struct Alarms {
        Instant report_failures = never;
        Instant end_wait = never;  // Of --wait.
        Instant kill = never;
        Instant leave = never;
    };

    void dial();
    Instant next_dial(const Node& node) const;
    void wait();
    bool is_over() const;
    int conclude();

    void take_messages();
    void take(Node& node, proto::FromTasks& message);
    void take_exit(const Node& node, const proto::TaskExit& exit);
    void check_health();

    bool wants_input() const;
    void pass_input();

    void take_standing();
    void take_signal(int number);
    void take_interrupt();
    void ring_alarms();

    void broadcast(const proto::ToTasks& message);
    void signal_tasks(int number);
    void kill_tasks();
    /// Kills them because srun was told to end, or cannot go on.
    void abandon(std::optional<int> status);

    /// "srun: TEXT", unless srun is quiet.
    void note(std::string_view text);
    void error(const Error& failure);
    void print(int fd, std::string_view lines);
    void report_failures();
    void report_states();

    const JobOptions& options_;
    Attendee& attendee_;
    SignalQueue& signals_;
    Streams streams_;
    std::string name_;  // "StepId=12.0".
    std::vector<Node> nodes_;
    std::vector<pollfd> watched_;
    Outlet outlet_;
    Tally tally_;
    std::optional<RawTerminal> terminal_;

    Alarms alarms_;
    Instant input_paused_until_;
    std::optional<Instant> last_interrupt_;
    bool has_first_exit_ = false;
    bool is_stopping_ = false;  // By srun's doing.
    bool is_aborted_ = false;   // By the controller's.
    bool is_abandoned_ = false;
    bool has_left_ = false;      // It waits for nothing more.
    std::optional<int> status_;  // In place of the tasks'.
};

}  // namespace berth::cli::srun
