#include "shepherd/transfer/rsync.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/process.h"
#include "base/text.h"
#include "shepherd/children.h"

namespace berth {
namespace {

constexpr std::uint32_t not_installed = 127;
constexpr std::string_view difference_mark = "differs ";
constexpr std::size_t max_error_bytes = 64 << 10;
constexpr std::size_t most_causes = 2;

/// From rsync(1): a socket, the stream, a signal, a file that vanished, two time-outs, and ssh's own failure.
constexpr auto passing_faults = std::to_array<std::uint32_t>({10, 12, 20, 24, 30, 35, 255});
/// These break the stream too, and would again.
constexpr auto lasting_faults = std::to_array<std::string_view>(
    {"Permission denied", "Host key verification failed", "Name or service not known", "rsync: command not found",
     "No space left on device", "Disk quota exceeded", "No such file or directory"});

/// Those of rsync and ssh themselves, if there are any. The other host's shell may complain of its own affairs.
std::vector<std::string_view> own_lines(std::string_view errors) {
    std::vector<std::string_view> lines = split(errors, '\n');
    const auto is_others = [](std::string_view line) {
        return !line.starts_with("rsync") && !line.starts_with("ssh") && !line.starts_with("Host key") &&
               !line.starts_with("ERROR") && !line.contains("rsync: ") && !line.contains("Permission denied (");
    };
    if (!std::ranges::all_of(lines, is_others)) std::erase_if(lines, is_others);
    return lines;
}

/// A line of progress ends in a carriage return.
void hear_lines(int output, const std::function<void(std::string_view)>& hear) {
    std::array<char, 4096> block;
    std::string line;
    for (ssize_t count = 0; (count = TEMP_FAILURE_RETRY(::read(output, block.data(), block.size()))) > 0;) {
        for (const char letter : std::string_view{block.data(), static_cast<std::size_t>(count)}) {
            if (letter == '\r' || letter == '\n')
                hear(std::exchange(line, {}));
            else if (line.size() < block.size())
                line += letter;
        }
    }
}

}  // namespace

std::vector<std::string> rsync_command(const Copy& copy, RsyncPass pass, bool follows_link) {
    // As with cp, what is new gets the destination's group and the user's umask, which shared folders rely on.
    std::vector<std::string> words{
        "rsync",
        follows_link ? "--copy-links" : "--recursive",
        "--keep-dirlinks",
        "--times",
        "--omit-dir-times",
        "--executability",
        "--exclude=.berth-partial/",
        "--protect-args",
        "--8-bit-output",
        "--rsh=ssh -o BatchMode=yes -o ConnectTimeout=30 -o ServerAliveInterval=30 -o LogLevel=ERROR"};
    if (pass != RsyncPass::Copy) words.emplace_back("--links");
    if (pass == RsyncPass::Link) words.emplace_back("--ignore-existing");
    if (pass == RsyncPass::Verify || pass == RsyncPass::Repair) words.emplace_back("--checksum");
    if (pass == RsyncPass::Verify) {
        words.insert(words.end(), {"--dry-run", fmt::format("--out-format={}%i %n", difference_mark)});
    } else {
        // A file gets its name only when it is whole, and what there is of it is not sent again.
        words.insert(words.end(), {"--partial-dir=.berth-partial", "--no-whole-file", "--no-inc-recursive",
                                   "--info=progress2", "--no-human-readable"});
        if (copy.kib_per_second > 0) words.push_back(fmt::format("--bwlimit={}", copy.kib_per_second));
        // The other host's rsync may be older than this option.
        if (!is_remote(copy.destination)) words.emplace_back("--mkpath");
    }
    words.insert(words.end(), {"--", copy.source, copy.destination});
    return words;
}

bool RsyncOutcome::is_worth_retrying() const {
    if (exit.signal == 0 && std::ranges::count(passing_faults, exit.code) == 0) return false;
    const std::vector<std::string_view> lines = own_lines(errors);
    return std::ranges::find_first_of(lines, lasting_faults,
                                      [](auto line, auto fault) { return line.contains(fault); }) == lines.end();
}

std::string RsyncOutcome::cause() const {
    std::vector<std::string> causes;
    for (std::string_view line : own_lines(errors)) {
        line = trim(line);
        const bool is_summary = line.starts_with("rsync error:") || line.contains("connection unexpectedly closed");
        if (line.empty() || (is_summary && !causes.empty()) || causes.size() == most_causes) continue;
        // "rsync: [sender] ".
        if (const std::size_t end = line.find("] "); line.starts_with("rsync: [") && end != line.npos)
            line.remove_prefix(end + 2);
        causes.emplace_back(line.substr(0, 1024));
    }
    if (!causes.empty()) return join(causes, "; ");
    if (exit.code == not_installed) return "rsync is not installed on the transfer node";
    return fmt::format("rsync ended with status {}", exit.status());
}

Result<RsyncOutcome> run_rsync(std::vector<std::string> command, const Identity& user,
                               const std::function<void(std::string_view)>& hear) {
    std::vector<std::string> environment{"HOME=" + user.home, "USER=" + user.user, "LOGNAME=" + user.user, "LC_ALL=C",
                                         "PATH=/usr/bin:/bin"};
    Pipe output = BERTH_TRY(make_pipe());
    const Fd errors = BERTH_TRY(memory_file("errors"));
    const pid_t child = ::fork();
    if (child < 0) return fail_errno("cannot start rsync");
    if (child == 0) {
        unblock_all_signals();
        if (redirect(STDOUT_FILENO, output.writer) && redirect(STDERR_FILENO, errors))
            ::execvpe("rsync", pointers_to(command).data(), pointers_to(environment).data());
        ::_exit(not_installed);
    }
    output.writer = Fd{};
    hear_lines(output.reader.get(), hear);
    return RsyncOutcome{await_child(child), read_start(errors.get(), max_error_bytes)};
}

bool read_progress_line(std::string_view line, TransferProgress& progress) {
    // "   1048576  12%  10.50MB/s    0:00:10".
    line = trim(line.substr(0, line.contains('%') ? line.find('%') : 0));
    const std::size_t gap = std::min(line.find(' '), line.size());
    const auto bytes = parse_number<std::uint64_t>(line.substr(0, gap));
    const auto percent = parse_number<std::uint32_t>(trim(line.substr(gap)));
    if (!bytes || !percent) return false;
    progress.bytes = *bytes;
    progress.percent = std::min(*percent, 100U);
    return true;
}

std::optional<RsyncRemark> read_remark(std::string_view line) {
    using enum RsyncRemark::Kind;
    const auto take = [&](std::string_view opening) {
        return line.starts_with(opening) && (line.remove_prefix(opening.size()), true);
    };
    if (take("skipping non-regular file \""))
        return RsyncRemark{SkippedLink, std::string{line.substr(0, line.size() - 1)}};
    if (take("skipping directory ")) return RsyncRemark{SkippedFolder, std::string{line}};
    // ">fc........ name". What opens with a dot differs only in its attributes.
    if (!take(difference_mark) || line.starts_with('.') || !line.contains(' ')) return std::nullopt;
    return RsyncRemark{line.starts_with("cL+") ? LinkIsMissing : Differs, std::string{line.substr(line.find(' ') + 1)}};
}

}  // namespace berth
