#include "model/transfer.h"

#include <algorithm>
#include <climits>
#include <set>

#include <fmt/core.h>

#include "base/text.h"

namespace berth {
namespace {

/// ssh takes a leading dash for an option, and its configuration may hand a name to a shell.
bool is_plain_login(std::string_view login) {
    const auto is_plain = [](char c) {
        return std::isalnum(static_cast<unsigned char>(c)) != 0 || std::string_view{"._-@"}.contains(c);
    };
    const std::string_view host = login.substr(login.rfind('@') + 1);
    return !host.empty() && !host.starts_with('-') && !login.starts_with('-') && std::ranges::all_of(login, is_plain);
}

Result<> check_place(std::string_view place) {
    if (place.size() >= PATH_MAX || place.contains('\0'))
        return fail(fmt::format("a path is text of under {} bytes", PATH_MAX));
    if (!is_remote(place)) {
        if (place.starts_with('/')) return {};
        return fail(fmt::format("{} is not an absolute path", shell_word(place)));
    }
    const std::size_t colon = place.find(':');
    const std::string as_local =
        fmt::format("for a file here with that name, write {}", shell_word("./" + std::string{place}));
    if (!is_plain_login(place.substr(0, colon)))
        return fail(fmt::format("{} does not start with [USER@]HOST:", shell_word(place)), as_local);
    if (place.substr(colon).starts_with("::") || place.substr(colon).starts_with("://"))
        return fail(fmt::format("{} is neither a path nor HOST:PATH; transfers go by SSH", shell_word(place)),
                    as_local);
    return {};
}

/// With one slash at its end, and no others doubled or round a dot.
std::string as_folder(std::string_view path) {
    std::string folder = "/";
    for (const std::string_view part : split(path, '/')) {
        if (!part.empty() && part != ".") folder.append(part) += '/';
    }
    return folder;
}

Result<> check_copy(const Copy& copy) {
    BERTH_TRY(check_place(copy.source));
    BERTH_TRY(check_place(copy.destination));
    if (is_remote(copy.source) && is_remote(copy.destination))
        return fail("both ends are on other hosts", "copy to this cluster first, and on from here");
    if (is_remote(copy.destination) && copy.destination.find_first_of("*?[") != std::string::npos)
        return fail(fmt::format("the other host would take {} for a pattern", shell_word(copy.destination)),
                    "copy into its folder instead");
    if (is_remote(copy.source) || is_remote(copy.destination) || copy.destination.contains("/..")) return {};
    if (as_folder(copy.destination).starts_with(as_folder(copy.source)))
        return fail(fmt::format("{} would be copied into itself", shell_word(copy.source)));
    return {};
}

std::string placed(std::string_view word, std::string_view folder) {
    if (word.starts_with('/') || is_remote(word)) return std::string{word};
    if (word == ".") word = "";
    if (word.starts_with("./")) word.remove_prefix(2);
    return fmt::format("{}{}{}", folder, folder.ends_with('/') ? "" : "/", word);
}

}  // namespace

bool is_remote(std::string_view place) { return place.find(':') < place.find('/'); }

Result<Copy> make_copy(std::string_view source, std::string_view destination, std::string_view folder) {
    if (source.empty() || destination.empty()) return fail("a path is empty");
    Copy copy{placed(source, folder), placed(destination, folder)};
    BERTH_TRY(check_copy(copy));
    return copy;
}

Result<> check_copies(std::span<const Copy> copies) {
    if (copies.empty() || copies.size() > max_copies)
        return fail(fmt::format("a transfer makes from 1 to {} copies", max_copies),
                    "name the folder that has the files");
    std::set<std::pair<std::string, std::string>> targets;
    for (const Copy& copy : copies) {
        BERTH_TRY(check_copy(copy));
        const std::string& source = copy.source;
        const std::string name = source.substr((source.contains('/') ? source.rfind('/') : source.find(':')) + 1);
        if (!name.empty() && !targets.emplace(as_folder(copy.destination), name).second)
            return fail(fmt::format("two sources called {} would both go to {}", shell_word(name),
                                    shell_word(copy.destination)));
    }
    return {};
}

std::string to_string(const Copy& copy) {
    return fmt::format("{} to {}", shell_word(copy.source), shell_word(copy.destination));
}

}  // namespace berth
