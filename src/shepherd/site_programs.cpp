#include "shepherd/site_programs.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include <fmt/core.h>

#include "base/process.h"
#include "shepherd/children.h"
#include "shepherd/environment.h"

namespace berth {
namespace {

/// Not glob(3), which a static program cannot have: it looks users up.
std::vector<std::string> matching(const std::filesystem::path& pattern) {
    if (pattern.native().find_first_of("*?[") == std::string::npos) return {pattern};
    std::vector<std::string> paths;
    for (const std::string& folder : matching(pattern.parent_path())) {
        std::error_code missing;
        for (const auto& entry : std::filesystem::directory_iterator{folder, missing}) {
            if (::fnmatch(pattern.filename().c_str(), entry.path().filename().c_str(), FNM_PERIOD) == 0)
                paths.push_back(entry.path());
        }
    }
    std::ranges::sort(paths);
    return paths;
}

/// What it prints goes to the agent's log.
[[noreturn]] void become_program(const std::string& program, std::vector<std::string> environment) {
    unblock_all_signals();
    ::setsid();
    const Result<Fd> nothing = open_file("/dev/null", O_RDONLY);
    std::vector<std::string> words{program};
    if (nothing && redirect(STDIN_FILENO, *nothing) && ::dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
        ::execve(program.c_str(), pointers_to(words).data(), pointers_to(environment).data());
    ::_exit(127);
}

}  // namespace

SitePrograms::SitePrograms(const Assignment& assignment, Kind kind) : assignment_{assignment}, kind_{kind} {
    const std::string& pattern = kind == Kind::Prolog ? assignment.rules.prolog : assignment.rules.epilog;
    if (pattern.empty()) return;
    for (const std::string& program : matching(pattern)) {
        for (const std::string& node : assignment.nodes) calls_.push_back({program, node});
    }
    start_next();
}

void SitePrograms::start_next() {
    if (calls_.empty()) return;
    const auto& [program, node] = calls_.back();
    if (::access(program.c_str(), X_OK) != 0) return give_up(fail_errno("cannot run").error().message);
    const pid_t child = ::fork();
    if (child < 0) return give_up(fail_errno("cannot start").error().message);
    const char* const context = kind_ == Kind::Prolog ? "prolog_slurmd" : "epilog_slurmd";
    if (child == 0) become_program(program, site_program_environment(assignment_, node, context).entries());
    running_ = child;
    if (assignment_.rules.program_timeout < unlimited) deadline_ = Clock::now() + assignment_.rules.program_timeout;
}

void SitePrograms::note(const Death& death) {
    if (death.pid != running_) return;
    ::kill(-std::exchange(running_, 0), SIGKILL);
    deadline_.reset();
    if (death.exit != ExitStatus{}) return give_up(fmt::format("ended with status {}", death.exit.status()));
    calls_.pop_back();
    start_next();
}

void SitePrograms::tend() {
    if (!has_come(deadline_)) return;
    ::kill(-std::exchange(running_, 0), SIGKILL);
    deadline_.reset();
    give_up(fmt::format("ran for over {} s", assignment_.rules.program_timeout.count()));
}

void SitePrograms::give_up(std::string_view cause) {
    fault_ = fmt::format("{} error: {} {}", kind_ == Kind::Prolog ? "Prolog" : "Epilog", calls_.back().program, cause);
}

}  // namespace berth
