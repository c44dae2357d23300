/// What a site's configuration asks of its portal, and the apps that it offers there.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/mebibytes.h"
#include "base/time.h"

namespace berth {

/// The numbers are sent.
enum class AppKind : std::uint8_t { Desktop = 0, VirtualMachine = 1, Terminal = 2, Web = 3 };
inline constexpr std::string_view app_kind_names = "desktop|vm|terminal|web";

struct AppType {
    std::string name;
    std::string about;
    AppKind kind = AppKind::Desktop;
    std::string command;  // For a shell. A virtual machine's is more options for QEMU.
    std::string image;    // A virtual machine's disk.
    std::string partition;
    std::string qos;
    std::string constraint;
    std::uint32_t cpus = 1;
    Mebibytes memory{4096};
    std::uint32_t gpus = 0;
    std::string gpu_model;
    Duration time_limit = 2h;
    Duration max_time = 2h;  // Its owner may extend it so far.
};

struct PortalRules {
    std::string address = "127.0.0.1";
    std::uint32_t port = 0;  // Zero for any that is free.
    std::string url;         // As browsers know it, with no final slash. Empty on loopback.
    std::string apps_url;    // Likewise, for web apps. It names another host.
    std::string certificate;
    std::string key;
    std::string pam_service;  // Empty if it takes no passwords.
    std::string proxy_socket;
    std::string proxy_group;
    std::string proxy_header = "X-Remote-User";
    std::uint32_t min_uid = 1000;
    std::vector<std::string> disks;  // In each, %u is the user and %h their home.
    std::string quota_program;
    std::vector<std::string> module_paths;
    std::vector<AppType> apps;

    /// Null if there is none.
    const AppType* find_app(std::string_view name) const {
        for (const AppType& app : apps) {
            if (app.name == name) return &app;
        }
        return nullptr;
    }

    bool is_on_loopback() const { return address == "127.0.0.1"; }
};

}  // namespace berth
