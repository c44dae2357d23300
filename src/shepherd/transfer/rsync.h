/// One run of rsync, and what to make of its output.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/job.h"

namespace berth {

enum class RsyncPass : std::uint8_t {
    Copy,    // What differs in size or time. It skips links, since one would replace the very file that it points to.
    Link,    // Makes the links whose names are free.
    Verify,  // Changes nothing, and lists what differs in checksum.
    Repair,  // Copies that.
};

/// With `follows_link`, the source is a link, and what it points to is copied if that is a file.
std::vector<std::string> rsync_command(const Copy& copy, RsyncPass pass, bool follows_link);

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

/// What a line of output says of one file.
struct RsyncRemark {
    enum class Kind : std::uint8_t { Differs, LinkIsMissing, SkippedLink, SkippedFolder };
    Kind kind;
    std::string name;
};
std::optional<RsyncRemark> read_remark(std::string_view line);

}  // namespace berth
