#include "agent/errand.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "base/process.h"
#include "net/log.h"

namespace berth {

void Errand::run(std::vector<std::string> arguments, Duration limit, std::function<void(Outcome)> then) {
    if (is_running()) return;
    arguments.insert(arguments.begin(), "berthd");
    Result<Pipe> pipe = make_pipe();
    if (!pipe) return log::warn(pipe.error().message);
    const Result<pid_t> process = spawn(std::move(arguments), {STDIN_FILENO, pipe->writer.get(), STDERR_FILENO});
    if (!process) return log::warn(process.error().message);

    process_ = *process;
    then_ = std::move(then);
    said_.clear();
    ::fcntl(pipe->reader.get(), F_SETFL, O_NONBLOCK);
    output_.emplace(loop_, std::move(pipe->reader));
    output_->when_readable([this] { read(); });
    limit_.set(limit, [this] {
        kill();
        report(true);
    });
}

void Errand::read() {
    std::array<char, 4096> block;
    const ssize_t count = ::read(output_->descriptor(), block.data(), block.size());
    if (count > 0) said_.append(block.data(), count);
    if (count != 0) return output_->when_readable([this] { read(); });
    output_.reset();
    limit_.cancel();
    report(false);
}

void Errand::report(bool is_overdue) {
    if (const auto then = std::exchange(then_, {})) then({std::exchange(said_, {}), is_overdue});
}

void Errand::kill() const {
    if (is_running()) ::kill(process_, SIGKILL);
}

}  // namespace berth
