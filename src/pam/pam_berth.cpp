/// pam_berth.so: asks the berthd beside it whether a user may log in. It runs inside sshd, so it does nothing else.

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <security/pam_ext.h>
#include <security/pam_modules.h>
#include <security/pam_modutil.h>
#include <spawn.h>
#include <sys/wait.h>
#include <syslog.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <optional>
#include <span>
#include <string>

#include "pam/protocol.h"

namespace {

using namespace berth::pam;

constexpr int patience_ms = 10'000;
constexpr std::size_t max_output_bytes = 64 << 10;

std::string berthd_path() {
    Dl_info module{};
    const std::string own = ::dladdr(&patience_ms, &module) != 0 ? module.dli_fname : "";
    return own.substr(0, own.rfind('/') + 1) + "berthd";
}

/// Nothing if it does not come in time.
std::optional<std::string> read_output(int pipe) {
    std::string output;
    std::array<char, 4096> block;
    for (pollfd ready{pipe, POLLIN}; TEMP_FAILURE_RETRY(::poll(&ready, 1, patience_ms)) > 0;) {
        const ssize_t count = TEMP_FAILURE_RETRY(::read(pipe, block.data(), block.size()));
        if (count <= 0 || output.size() > max_output_bytes) return output;
        output.append(block.data(), count);
    }
    return std::nullopt;
}

/// The answer is in its output, since its status is lost in a program that ignores SIGCHLD.
std::optional<std::string> ask_berthd(std::string state, std::string stage, std::string uid) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) return std::nullopt;
    posix_spawn_file_actions_t streams;
    ::posix_spawn_file_actions_init(&streams);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
        ::posix_spawn_file_actions_adddup2(&streams, ends[1], stream);
    ::posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    ::posix_spawn_file_actions_addclosefrom_np(&streams, STDERR_FILENO + 1);

    std::string program = berthd_path();
    std::string verb = "admit";
    const std::array<char*, 6> words{program.data(), verb.data(), state.data(), stage.data(), uid.data(), nullptr};
    const std::array<char*, 1> no_environment{};
    pid_t child = 0;
    const bool has_started =
        ::posix_spawn(&child, program.c_str(), &streams, nullptr, words.data(), no_environment.data()) == 0;
    ::posix_spawn_file_actions_destroy(&streams);
    ::close(ends[1]);
    std::optional<std::string> output = has_started ? read_output(ends[0]) : std::nullopt;
    ::close(ends[0]);
    if (has_started && !output) ::kill(child, SIGKILL);
    if (has_started) TEMP_FAILURE_RETRY(::waitpid(child, nullptr, 0));
    return output;
}

bool admits(pam_handle_t* pam, int flags, std::span<const char*> options, std::string_view stage) {
    const char* name = nullptr;
    const passwd* const user =
        ::pam_get_user(pam, &name, nullptr) == PAM_SUCCESS ? ::pam_modutil_getpwnam(pam, name) : nullptr;
    if (user == nullptr) return false;
    // Whatever is broken, root can come and mend it.
    if (user->pw_uid == 0) return true;

    constexpr std::string_view state_option = "state=";
    constexpr std::string_view admins_option = "admins=";
    std::string state = "/var/lib/berth";
    for (const char* const given : options) {
        const std::string_view option = given;
        if (option.starts_with(admins_option)) {
            if (::pam_modutil_user_in_group_nam_nam(pam, name, given + admins_option.size()) != 0) return true;
        } else if (option.starts_with(state_option)) {
            state = option.substr(state_option.size());
        } else {
            ::pam_syslog(pam, LOG_ERR, "unknown option %s", given);
        }
    }

    std::string text = ask_berthd(state, std::string{stage}, std::to_string(user->pw_uid)).value_or("");
    const bool is_admitted = text.starts_with(admitted);
    if (is_admitted) text.erase(0, admitted.size());
    if (!is_admitted && text.empty()) text = "Access denied: Berth does not answer on this node.";
    if (text.ends_with('\n')) text.pop_back();
    if (!is_admitted) ::pam_syslog(pam, LOG_NOTICE, "refused %s: %s", name, text.c_str());
    if (!text.empty() && (flags & PAM_SILENT) == 0) ::pam_prompt(pam, PAM_TEXT_INFO, nullptr, "%s", text.c_str());
    return is_admitted;
}

}  // namespace

// The header names their parameters for C.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int pam_sm_acct_mgmt(pam_handle_t* pam, int flags, int count, const char** options) {
    return admits(pam, flags, {options, options + count}, account_stage) ? PAM_SUCCESS : PAM_PERM_DENIED;
}

int pam_sm_open_session(pam_handle_t* pam, int flags, int count, const char** options) {
    return admits(pam, flags, {options, options + count}, session_stage) ? PAM_SUCCESS : PAM_SESSION_ERR;
}

int pam_sm_close_session(pam_handle_t* /*pam*/, int /*flags*/, int /*count*/, const char** /*options*/) {
    return PAM_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
