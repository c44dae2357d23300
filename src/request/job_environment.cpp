#include "request/job_environment.h"

#include <fmt/core.h>

#include "base/text.h"

namespace berth {
namespace {

/// Splits at the commas outside quotes. The quotes stay in the values, as they do under Slurm.
std::vector<std::string_view> split_exports(std::string_view list) {
    std::vector<std::string_view> items;
    std::size_t start = 0;
    for (std::size_t i = 0; i <= list.size(); ++i) {
        if (i == list.size() || list[i] == ',') {
            if (i > start) items.push_back(list.substr(start, i - start));
            start = i + 1;
        } else if (list[i] == '"' || list[i] == '\'') {
            if (const std::size_t close = list.find(list[i], i + 1); close != list.npos) i = close;
        }
    }
    return items;
}

struct Exports {
    bool all = false;
    bool skips_login = false;
    std::map<std::string, std::string, std::less<>> named;
};

Result<Exports> read_exports(std::string_view list, Environment caller) {
    Exports exports{.all = list.empty()};
    for (const std::string_view item : split_exports(list)) {
        const std::string name{trim(item.substr(0, item.find('=')))};
        if (name.empty()) return fail("Invalid --export specification", fmt::format("\"{}\" names no variable", item));
        if (item.contains('=')) {
            exports.named[name] = item.substr(item.find('=') + 1);
        } else if (equals_ignoring_case(name, "ALL")) {
            exports.all = true;
        } else if (equals_ignoring_case(name, "NIL")) {
            exports.skips_login = true;
        } else if (const auto value = find_variable(caller, name)) {
            exports.named[name] = *value;
        }
    }
    return exports;
}

}  // namespace

Result<> export_environment(JobOptions& options, Environment caller, std::optional<std::string_view> file) {
    Exports exports = BERTH_TRY(read_exports(options.export_list, caller));
    for (const auto& [name, value] : options.variables) exports.named[name] = value;
    if (!options.export_list.empty()) exports.named["SLURM_EXPORT_ENV"] = options.export_list;

    Payload& payload = options.submission.payload;
    payload.login_environment = payload.login_environment || (!exports.all && !exports.skips_login);
    for (const std::string_view entry :
         file ? split(*file, '\0') : std::vector<std::string_view>{caller.begin(), caller.end()}) {
        const std::string_view name = entry.substr(0, entry.find('='));
        const bool is_wanted = file || exports.all || name.starts_with("SLURM_");
        // A job that is submitted from another does not share that one's dependency.
        const bool is_replaced =
            exports.named.contains(name) || (name == "SLURM_JOB_DEPENDENCY" && !options.launch.job);
        if (is_wanted && !is_replaced && !name.empty() && name.size() < entry.size())
            payload.environment.append(entry) += '\0';
    }
    for (const auto& [name, value] : exports.named) payload.environment.append(name).append("=").append(value) += '\0';

    if (payload.environment.size() > max_environment_bytes) {
        return fail(
            fmt::format("the job's environment is larger than the limit of {} MiB", max_environment_bytes >> 20),
            "unset the large variables, or pick those that the job needs with --export");
    }
    return {};
}

}  // namespace berth
