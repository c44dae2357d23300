/// One run of rsync, and what to make of its output.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/job.h"

namespace berth {

enum class RsyncPass : std::uint8_t {
    Copy,    // What differs in size or time.
    Verify,  // Changes nothing, and lists what differs in checksum.
    Repair,  // Copies that.
};

/// None of them deletes anything, at either end.
std::vector<std::string> rsync_command(const Copy& copy, RsyncPass pass);

struct RsyncOutcome {
    ExitStatus exit;
    std::string errors;

    bool has_succeeded() const { return exit == ExitStatus{}; }
    bool is_worth_retrying() const;
    /// The lines of `errors` that name the file or the host, on one line.
    std::string cause() const;
};

/// Gives `hear` each line of its output.
Result<RsyncOutcome> run_rsync(std::vector<std::string> command, const Identity& user,
                               const std::function<void(std::string_view)>& hear);

/// Fills in the bytes and the percentage, if the line is one of progress.
bool read_progress_line(std::string_view line, TransferProgress& progress);

/// The file that a line of the Verify pass says is missing or different, if it does.
std::optional<std::string_view> read_difference(std::string_view line);

}  // namespace berth
