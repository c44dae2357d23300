#include "cli/berth/configuration.h"

#include <filesystem>

#include <fmt/core.h>

#include "base/text.h"

namespace berth::cli {

Result<Configuration> read_configuration(const std::string& path) {
    if (path.empty()) return fail("--config needs the path of a slurm.conf");
    RunnableSite runnable = BERTH_TRY(load_site(path));
    for (const std::string& warning : runnable.warnings) fmt::print("{}\n", printable(warning));
    return Configuration{std::filesystem::absolute(path).lexically_normal().string(), std::move(runnable.site),
                         std::move(runnable.headquarters.store_url)};
}

}  // namespace berth::cli
