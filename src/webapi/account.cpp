/// The caller's accounts, limits and disks.

#include <fcntl.h>
#include <sys/quota.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/queries.h"
#include "model/directory.h"
#include "model/reports.h"
#include "webapi/routes.h"

namespace berth::webapi {
namespace {

double part(double some, double all) { return all > 0 ? std::min(1.0, some / all) : 0; }

Json describe_share(const ShareRow& own, const ShareReport& report, const Directory& directory) {
    const auto account = std::ranges::find_if(
        report.rows, [&](const ShareRow& row) { return row.account == own.account && row.user.empty(); });
    const ShareRow& whole = account != report.rows.end() ? *account : own;
    const Association* const association = directory.find({own.account, own.user, own.partition});
    const auto user = directory.users.find(own.user);
    return {
        {"name", own.partition.empty() ? own.account : fmt::format("{} in {}", own.account, own.partition)},
        {"is_default", user != directory.users.end() && user->second.default_account == own.account},
        {"qos", association != nullptr ? directory.effective(*association).qos : std::vector<std::string>{}},
        // Fair Tree gives a part of the level, and the classic formula one of the whole cluster.
        {"share", part(own.normal_shares, report.is_classic ? whole.normal_shares : 1)},
        {"use", part(own.raw_usage, whole.raw_usage)},
        {"fair_share", own.fair_share},
        {"hours", own.raw_usage / 3600},
        {"account_hours", whole.raw_usage / 3600},
    };
}

/// Zero is no limit.
struct DiskUse {
    bool is_quota = false;
    std::uint64_t bytes = 0;
    std::uint64_t most_bytes = 0;
    std::uint64_t files = 0;
    std::uint64_t most_files = 0;
};

Result<DiskUse> ask_program(const std::string& program, const std::string& path) {
    const std::string output = BERTH_TRY(output_of({program, path}));
    std::vector<std::optional<std::uint64_t>> numbers;
    for (const std::string_view word : split(trim(output), ' ')) numbers.push_back(parse_number<std::uint64_t>(word));
    if (numbers.size() != 4 || std::ranges::count(numbers, std::optional<std::uint64_t>{}) > 0)
        return fail(program + " did not print four numbers");
    return DiskUse{true, *numbers[0], *numbers[1], *numbers[2], *numbers[3]};
}

Result<DiskUse> ask_kernel(const std::string& path) {
    const Fd folder = BERTH_TRY(open_file(path, O_PATH));
    if (dqblk quota{}; ::syscall(SYS_quotactl_fd, folder.get(), QCMD(Q_GETQUOTA, USRQUOTA), ::getuid(), &quota) == 0) {
        const auto first_limit = [](std::uint64_t soft, std::uint64_t hard) { return soft > 0 ? soft : hard; };
        return DiskUse{true, quota.dqb_curspace,
                       QIF_DQBLKSIZE * first_limit(quota.dqb_bsoftlimit, quota.dqb_bhardlimit), quota.dqb_curinodes,
                       first_limit(quota.dqb_isoftlimit, quota.dqb_ihardlimit)};
    }
    struct statvfs whole{};
    if (::fstatvfs(folder.get(), &whole) != 0) return fail_errno(path);
    const std::uint64_t used = whole.f_blocks - whole.f_bfree;
    return DiskUse{false, used * whole.f_frsize, (used + whole.f_bavail) * whole.f_frsize,
                   whole.f_files - whole.f_ffree, whole.f_files};
}

std::string expanded(std::string path, const Call& call) {
    if (const std::size_t place = path.find("%u"); place != path.npos) path.replace(place, 2, call.user);
    return path.starts_with("%h") ? call.home + path.substr(2) : path;
}

}  // namespace

Verdict<Json> get_account(Call& call) {
    proto::Request request;
    request.mutable_list_shares()->set_own_user(true);
    const auto report = decoded<ShareReport>(BERTH_TRY(call.client.call(request)).shares());
    const Directory directory{BERTH_TRY(cli::list_accounts(call.client)).tree};
    Json accounts = Json::array();
    for (const ShareRow& row : report.rows) {
        if (row.user == call.user) accounts.push_back(describe_share(row, report, directory));
    }
    Json limits = Json::array();
    for (const proto::LimitUse& use : BERTH_TRY(cli::own_limits(call.client))) {
        limits.push_back({{"owner", use.owner()},
                          {"name", use.name()},
                          {"resource", use.tres()},
                          {"limit", use.limit()},
                          {"used", use.has_used() ? Json(use.used()) : Json{}}});
    }
    return Json{{"user", call.user}, {"accounts", std::move(accounts)}, {"limits", std::move(limits)}};
}

Verdict<Json> get_disks(Call& call) {
    const PortalRules rules = BERTH_TRY(call.rules());
    const auto limit = [](std::uint64_t most) { return most > 0 ? Json(most) : Json{}; };
    Json disks = Json::array();
    for (const std::string& pattern : rules.disks) {
        const std::string path = expanded(pattern, call);
        const Result<DiskUse> found =
            rules.quota_program.empty() ? ask_kernel(path) : ask_program(rules.quota_program, path);
        const DiskUse use = found.value_or(DiskUse{});
        disks.push_back({{"path", path},
                         {"is_quota", use.is_quota},
                         {"used_bytes", use.bytes},
                         {"limit_bytes", limit(use.most_bytes)},
                         {"used_files", use.files},
                         {"limit_files", limit(use.most_files)},
                         {"problem", found ? Json{} : Json(found.error().message)}});
    }
    return disks;
}

}  // namespace berth::webapi
