#include "request/origin.h"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <climits>

#include <fmt/core.h>

#include "base/path.h"
#include "base/text.h"
#include "request/process_limits.h"

namespace berth {
namespace {

Result<std::uint32_t> job_umask(Environment environment) {
    if (const auto text = find_variable(environment, "SLURM_UMASK")) {
        if (const auto mask = parse_number<std::uint32_t>(*text, 8); mask && *mask <= 0777) return *mask;
        return fail(fmt::format("SLURM_UMASK={} is not an octal mask such as 0022", *text));
    }
    const mode_t mask = ::umask(0);
    ::umask(mask);
    return mask;
}

}  // namespace

std::string shown_line(std::string_view first, std::span<const std::string> rest) {
    constexpr std::size_t longest = 16 << 10;
    std::string text{first};
    for (const std::string& word : rest) text.append(" ").append(word);
    return text.size() <= longest ? text : text.substr(0, longest) + "...";
}

Result<> describe_origin(JobOptions& options, std::string_view command, std::span<const std::string> words) {
    std::array<char, PATH_MAX> folder{};
    if (::getcwd(folder.data(), folder.size()) == nullptr) return fail_errno("cannot find the current folder");
    JobFiles& files = options.submission.files;
    files.submit_dir = folder.data();
    files.work_dir = absolute_path(files.work_dir, folder.data());
    files.submit_line = shown_line(command, words);
    return {};
}

Result<> take_process_settings(JobOptions& options, Environment environment) {
    Payload& payload = options.submission.payload;
    payload.umask = BERTH_TRY(job_umask(environment));
    payload.limits = current_limits(options.propagated_limits);
    return {};
}

}  // namespace berth
