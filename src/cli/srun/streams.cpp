#include "cli/srun/streams.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include <fmt/core.h>

#include "base/path.h"
#include "base/text.h"
#include "request/settle.h"
#include "syntax/file_pattern.h"

namespace berth::cli::srun {
namespace {

using proto::Route;

struct Opener {
    const Job& job;
    const Step& step;
    const std::string& folder;
    std::vector<Fd>& files;

    Result<Stream> operator()(const std::string& where, int standard, int flags) const {
        Stream stream{.fd = standard};
        const auto rank = parse_number<std::uint32_t>(where);
        if (where.empty() || equals_ignoring_case(where, "all")) {
            stream.route.set_kind(Route::SRUN);
        } else if (where == "/dev/null" || equals_ignoring_case(where, "none")) {
            stream.route.set_kind(Route::NOWHERE);
        } else if (rank && *rank < step.tasks) {
            stream.route.set_kind(Route::ONE_TASK);
            stream.route.set_rank(*rank);
        } else if (varies_by_task(where)) {
            stream.route.set_kind(Route::FILES);
            stream.route.set_pattern(where);
        } else {
            stream.route.set_kind(Route::SRUN);
            stream.fd = files.emplace_back(BERTH_TRY(open(where, standard, flags))).get();
        }
        return stream;
    }

    Result<Fd> open(const std::string& pattern, int standard, int flags) const {
        PatternValues values = pattern_values(job);
        values.step = step.id;
        const std::string name = expand_file_pattern(pattern, values);
        constexpr std::array names{"stdin", "stdout", "stderr"};
        const std::string path = absolute_path(name, folder);
        Fd file{::open(path.c_str(), flags | O_CLOEXEC, 0666)};
        // As for a batch job's log: tools make its folder only once they have the job's id.
        if (!file && errno == ENOENT && (flags & O_CREAT) != 0) {
            if (const Result<> made = make_folders_above(path); !made)
                return fail(fmt::format("Could not open {} file: {}", names.at(standard), std::strerror(ENOENT)),
                            made.error().message);
            file = Fd{::open(path.c_str(), flags | O_CLOEXEC, 0666)};
        }
        if (file) return file;
        return fail(fmt::format("Could not open {} file: {}", names.at(standard), std::strerror(errno)),
                    fmt::format("the file is {}", path));
    }
};

}  // namespace

bool Stream::is_used_by(const IndexSet& ranks) const {
    return route.kind() == Route::SRUN || (route.kind() == Route::ONE_TASK && ranks.contains(route.rank()));
}

Result<Streams> Streams::open(const JobOptions& options, const Job& job, const Step& step) {
    const LaunchOptions& launch = options.launch;
    Streams streams{.appends = options.submission.files.append.value_or(!launch.job && job.files->append == true)};
    const Opener open{job, step, options.submission.files.work_dir, streams.files};
    const int writing = O_WRONLY | O_CREAT | O_APPEND | (streams.appends ? 0 : O_TRUNC);
    streams.input = BERTH_TRY(open(launch.pty ? "0" : launch.input, STDIN_FILENO, O_RDONLY));
    streams.output = BERTH_TRY(open(launch.output, STDOUT_FILENO, writing));
    if (launch.error.empty() || launch.error == launch.output) {
        streams.error = streams.output;
        if (streams.output.fd == STDOUT_FILENO) streams.error.fd = STDERR_FILENO;
    } else {
        streams.error = BERTH_TRY(open(launch.error, STDERR_FILENO, writing));
    }
    return streams;
}

std::optional<proto::Window> window_size() {
    winsize size{};
    if (::ioctl(STDIN_FILENO, TIOCGWINSZ, &size) != 0) return std::nullopt;
    proto::Window window;
    window.set_rows(size.ws_row);
    window.set_columns(size.ws_col);
    return window;
}

RawTerminal::RawTerminal() {
    termios settings{};
    if (::tcgetattr(STDIN_FILENO, &settings) != 0) return;
    former_ = settings;
    ::cfmakeraw(&settings);
    ::tcsetattr(STDIN_FILENO, TCSANOW, &settings);
}

RawTerminal::~RawTerminal() {
    if (former_) ::tcsetattr(STDIN_FILENO, TCSANOW, &*former_);
}

}  // namespace berth::cli::srun
