/// Paths as text. Nothing here looks at the file system.
#pragma once

#include <string>
#include <string_view>

namespace berth {

/// Makes `path` absolute, with no change that a symbolic link could make wrong.
std::string absolute_path(std::string_view path, std::string_view folder);

/// The folder of `path`, ending in a slash, or nothing if it names none.
std::string folder_of(std::string_view path);

/// What follows that folder.
std::string base_name(std::string_view path);

}  // namespace berth
