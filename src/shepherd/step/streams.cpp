#include "shepherd/step/streams.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include <fmt/format.h>

#include "shepherd/as_user.h"

namespace berth {
namespace {

/// More than any pipe holds that a user may make, so that a child which never stops printing cannot hold up a drain.
constexpr std::size_t most_drained = 1 << 20;

bool leads_to_srun(const proto::Route& route, std::uint32_t rank) {
    return route.kind() == proto::Route::SRUN || (route.kind() == proto::Route::ONE_TASK && route.rank() == rank);
}

Result<Fd> copy_of(const Fd& file) {
    Fd copy{::fcntl(file.get(), F_DUPFD_CLOEXEC, 0)};
    if (!copy) return fail_errno("cannot copy a descriptor");
    return copy;
}

Fd without_blocking(Fd file) {
    ::fcntl(file.get(), F_SETFL, O_NONBLOCK);
    return file;
}

}  // namespace

Result<Streams::Ends> Streams::open(std::uint32_t rank) {
    if (has_terminal(rank)) return open_terminal();
    Ends ends;
    if (start_.has_terminal()) {
        for (Fd& end : ends) end = BERTH_TRY(open_file("/dev/null", O_RDWR));
        return ends;
    }
    ends[STDOUT_FILENO] = BERTH_TRY(open_output(rank, start_.output(), false));
    ends[STDERR_FILENO] = BERTH_TRY(open_output(rank, start_.error(), true));
    ends[STDIN_FILENO] = BERTH_TRY(open_input(rank));
    return ends;
}

Result<Streams::Ends> Streams::open_terminal() {
    terminal_ = BERTH_TRY(open_file("/dev/ptmx", O_RDWR | O_NOCTTY | O_NONBLOCK));
    Ends ends;
    for (Fd& end : ends) {
        if (::unlockpt(terminal_.get()) == 0)
            end = Fd{::ioctl(terminal_.get(), TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC)};
        if (!end) return fail_errno("cannot make a terminal");
    }
    resize(start_.terminal());
    inlets_.push_back({BERTH_TRY(copy_of(terminal_))});
    outlets_.push_back({0, BERTH_TRY(copy_of(terminal_)), Lines{"", false}});
    return ends;
}

Result<Fd> Streams::open_input(std::uint32_t rank) {
    const proto::Route& route = start_.input();
    values_.rank = rank;
    if (route.kind() == proto::Route::FILES)
        return open_file(expand_file_pattern(route.pattern(), values_), O_RDONLY | O_NOCTTY);
    if (!leads_to_srun(route, rank)) return open_file("/dev/null", O_RDONLY);
    Pipe pipe = BERTH_TRY(make_pipe());
    inlets_.push_back({without_blocking(std::move(pipe.writer))});
    return std::move(pipe.reader);
}

Result<Fd> Streams::open_output(std::uint32_t rank, const proto::Route& route, bool is_error) {
    const Fd* const file = BERTH_TRY(file_for(rank, route));
    if (is_error && !first_error_file_) first_error_file_ = route.kind() == proto::Route::FILES ? file : nullptr;
    if (file != nullptr && !start_.label()) return copy_of(*file);

    Pipe pipe = BERTH_TRY(make_pipe());
    const std::string label = start_.label() ? fmt::format("{:{}}: ", rank, fmt::to_string(tasks_ - 1).size()) : "";
    outlets_.push_back({rank, without_blocking(std::move(pipe.reader)),
                        Lines{label, tasks_ > 1 && !start_.unbuffered()}, is_error, file});
    return std::move(pipe.writer);
}

/// Each is opened, and so emptied, only once.
Result<const Fd*> Streams::file_for(std::uint32_t rank, const proto::Route& route) {
    if (leads_to_srun(route, rank)) return nullptr;
    values_.rank = rank;
    const std::string path =
        route.kind() == proto::Route::FILES ? expand_file_pattern(route.pattern(), values_) : "/dev/null";
    if (!files_.contains(path)) files_.emplace(path, BERTH_TRY(open_log(path, start_.append())));
    return &files_.at(path);
}

void Streams::watch(std::vector<pollfd>& sources) const {
    for (const Outlet& outlet : outlets_)
        sources.push_back({outlet.file == nullptr && srun_.is_congested() ? -1 : outlet.pipe.get(), POLLIN});
    for (const Inlet& inlet : inlets_) {
        if (inlet.written < input_.size()) sources.push_back({inlet.pipe.get(), POLLOUT});
    }
}

void Streams::serve(std::span<const pollfd> sources) {
    for (std::size_t place = 0; place < outlets_.size(); ++place) {
        if (sources[place].revents != 0) read_from(outlets_[place]);
    }
    feed();
}

std::size_t Streams::read_from(Outlet& outlet) {
    if (!outlet.pipe) return 0;
    std::array<char, 64 << 10> block;
    const ssize_t count = ::read(outlet.pipe.get(), block.data(), block.size());
    if (count > 0) {
        pass_on(outlet.lines.add({block.data(), static_cast<std::size_t>(count)}), outlet.is_error, outlet.file);
        return count;
    }
    if (count == 0 || errno != EAGAIN) {  // A terminal ends with EIO.
        outlet.pipe = Fd{};
        pass_on(outlet.lines.finish(), outlet.is_error, outlet.file);
    }
    return 0;
}

void Streams::pass_on(std::string bytes, bool is_error, const Fd* file) {
    if (bytes.empty()) return;
    proto::FromTasks message;
    if (file == nullptr) {
        *(is_error ? message.mutable_error() : message.mutable_output()) = std::move(bytes);
    } else if (const auto written = write_all(file->get(), bytes); !written) {
        // The tasks learn of it as they would from a pipe whose reader has gone.
        for (Outlet& outlet : outlets_) {
            if (outlet.file == file) outlet.pipe = Fd{};
        }
        message.set_error(
            fmt::format("srun: error: {}: a task's output: {}\n", *values_.node, written.error().message));
    } else {
        return;
    }
    srun_.send(message);
}

void Streams::take_input(std::string bytes) {
    if (bytes.empty()) {
        // A terminal has no end of file but the key for it.
        if (terminal_) std::ignore = write_all(terminal_.get(), "\x04");
        return inlets_.clear();
    }
    input_ = std::move(bytes);
    for (Inlet& inlet : inlets_) inlet.written = 0;
    feed();
}

void Streams::feed() {
    if (input_.empty()) return;
    for (Inlet& inlet : inlets_) {
        if (inlet.written == input_.size()) continue;
        const ssize_t count = ::write(inlet.pipe.get(), &input_[inlet.written], input_.size() - inlet.written);
        if (count > 0) inlet.written += count;
        if (count < 0 && errno != EAGAIN) inlet.pipe = Fd{};
    }
    std::erase_if(inlets_, [](const Inlet& inlet) { return !inlet.pipe; });
    if (std::ranges::any_of(inlets_, [&](const Inlet& inlet) { return inlet.written < input_.size(); })) return;
    input_.clear();
    proto::FromTasks message;
    message.set_input_taken(!inlets_.empty());
    srun_.send(message);
}

void Streams::resize(const proto::Window& window) const {
    const winsize size{static_cast<unsigned short>(window.rows()), static_cast<unsigned short>(window.columns())};
    if (terminal_) ::ioctl(terminal_.get(), TIOCSWINSZ, &size);
}

void Streams::drain(std::uint32_t rank) {
    for (Outlet& outlet : outlets_) {
        for (std::size_t total = 0; outlet.rank == rank && total < most_drained;) {
            const std::size_t count = read_from(outlet);
            if (count == 0) break;
            total += count;
        }
    }
}

void Streams::close() {
    for (Outlet& outlet : outlets_) {
        if (outlet.pipe) drain(outlet.rank);
        pass_on(outlet.lines.finish(), outlet.is_error, outlet.file);
    }
    outlets_.clear();
    inlets_.clear();
    input_.clear();
}

void Streams::complain(std::string_view line) { pass_on(std::string{line}, true, first_error_file_.value_or(nullptr)); }

}  // namespace berth
