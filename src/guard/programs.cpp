#include "guard/programs.h"

#include <sys/stat.h>

#include <array>
#include <filesystem>

#include <fmt/core.h>

namespace berth::guard {
namespace {

constexpr std::array system_folders{
    "/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/lib/openssh", "/usr/libexec/openssh", "/usr/lib/systemd"};

constexpr std::array editors{"vi", "vim", "vim.basic", "vim.tiny", "nvim", "nano", "emacs", "joe", "micro"};
constexpr std::array session_carriers{"sshd", "sshd-session", "mosh-server", "tmux", "screen", "systemd"};
constexpr std::array copiers{"rsync", "scp", "sftp", "sftp-server", "ssh", "sshd", "sshd-session"};

}  // namespace

Programs::Programs(const GuardRules& rules, HostRole role) {
    const auto add_named = [&](const auto& names, Nature nature) {
        for (const char* const folder : system_folders) {
            for (const char* const name : names) add(fmt::format("{}/{}", folder, name), nature);
        }
    };
    add_named(editors, Nature::Spared);
    add_named(session_carriers, Nature::Spared);
    if (role == HostRole::Transfer) add_named(copiers, Nature::Exempt);
    for (const std::string& path : rules.exempt_programs) add(path, Nature::Exempt);
}

void Programs::add(const std::string& path, Nature nature) {
    struct stat file{};
    if (::stat(path.c_str(), &file) != 0) return;
    by_file_[{file.st_dev, file.st_ino}] = nature;
    std::error_code gone;
    by_path_[std::filesystem::canonical(path, gone).string() + " (deleted)"] = nature;
}

Nature Programs::nature_of(const Process& process) const {
    const std::string link = fmt::format("/proc/{}/exe", process.pid);
    struct stat file{};
    if (::stat(link.c_str(), &file) != 0) return Nature::Ordinary;

    Nature nature = Nature::Ordinary;
    if (const auto known = by_file_.find({file.st_dev, file.st_ino}); known != by_file_.end()) {
        nature = known->second;
    } else if (file.st_nlink == 0 && file.st_uid == 0) {  // In a namespace, a user can give their own file any path.
        std::error_code gone;
        if (const auto former = by_path_.find(std::filesystem::read_symlink(link, gone)); former != by_path_.end())
            nature = former->second;
    }
    return nature == Nature::Ordinary && process.is_at_prompt ? Nature::Shell : nature;
}

}  // namespace berth::guard
