#include "base/path.h"

#include <algorithm>

#include <fmt/core.h>

namespace berth {

std::string absolute_path(std::string_view path, std::string_view folder) {
    if (path.starts_with('/')) return std::string{path};
    while (path.starts_with("./")) path.remove_prefix(std::min(path.find_first_not_of('/', 1), path.size()));
    if (path.empty() || path == ".") return std::string{folder};
    return fmt::format("{}{}{}", folder, folder.ends_with('/') ? "" : "/", path);
}

std::string folder_of(std::string_view path) { return std::string{path.substr(0, path.rfind('/') + 1)}; }

std::string base_name(std::string_view path) { return std::string{path.substr(path.rfind('/') + 1)}; }

}  // namespace berth
