/// scontrol's commands. Each takes the words that follow its own, and its error holds whole lines.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/queries.h"
#include "cli/scontrol/sheet.h"
#include "cli/terminal.h"

namespace berth::cli::scontrol {

inline constexpr Console console{"scontrol"};

/// What lasts from one command to the next.
struct Session {
    Client client;
    SheetStyle style;
    bool hidden = false;
    bool quiet = false;
};

using Verb = Result<>(Session& session, Words words);

Verb show, update, create, remove;
Verb hold, hold_as_user, release, requeue, requeue_and_hold, suspend, resume;

Verb create_reservation;
Result<> update_reservation(Session& session, std::string_view name, Words words);
/// Slurm's complaint repeats the word that was `typed`.
Result<> delete_reservation(Session& session, std::string_view name, std::string_view typed);

/// Prints whether the controller answers, and fails if it does not.
Verb report_ping;

/// Applies the action to each job of the lists, and fails with a line for each that refuses it.
Result<> act_on_each(Session& session, Words job_lists, const proto::ActOnJobs& action);

/// The ids of the unfinished jobs that have this name and, if `users` has any, one of these owners.
Result<std::vector<std::string>> jobs_named(Session& session, std::string_view name,
                                            std::vector<std::string> users = {});

}  // namespace berth::cli::scontrol
