#include "request/node_files.h"

#include <fmt/core.h>

#include "base/fd.h"
#include "base/text.h"
#include "syntax/hostlist.h"
#include "syntax/pasted_text.h"

namespace berth {
namespace {

/// As `split_list`, but a comma in brackets is part of its item.
std::vector<std::string> split_items(std::string_view line) {
    std::vector<std::string> items;
    bool in_brackets = false;
    for (const std::string& piece : split_list(line)) {
        if (in_brackets)
            items.back() += ',' + piece;
        else
            items.push_back(piece);
        if (const std::size_t last = piece.find_last_of("[]"); last != piece.npos) in_brackets = piece[last] == '[';
    }
    return items;
}

/// Names a line or a comma apart, with comments. "NAME*COUNT" repeats one.
Result<std::string> join_names(std::string_view text) {
    std::vector<std::string> names;
    std::uint64_t bytes = 0;
    for (const std::string_view line : split(text, '\n')) {
        for (const std::string& item : split_items(line.substr(0, line.find('#')))) {
            const std::size_t star = item.find('*');
            const auto times = star == item.npos ? 1 : parse_number<std::uint32_t>(item.substr(star + 1));
            if (times.value_or(0) == 0 || names.size() + *times > max_hosts) {
                return fail(fmt::format("cannot read \"{}\" in a list of nodes", item),
                            fmt::format("write NAME or NAME*COUNT, for {} names at most", max_hosts));
            }
            const std::string name = item.substr(0, star);
            bytes += (name.size() + 1) * *times;
            if (bytes > max_script_bytes)
                return fail(fmt::format("written out, a list of nodes may be {} MiB at most", max_script_bytes >> 20));
            names.insert(names.end(), *times, name);
        }
    }
    return join(names, ",");
}

Result<std::string> read_node_file(const std::string& path) {
    auto text = read_file(path, max_script_bytes);
    if (text) text = to_unix_text(std::move(*text));
    if (!text) return fail(fmt::format("cannot read the list of nodes in {}", path), text.error().message);
    std::string names = BERTH_TRY(join_names(*text));
    if (names.empty()) return fail(fmt::format("{} names no nodes", path));
    return names;
}

}  // namespace

Result<> read_node_files(JobOptions& options) {
    ResourceRequest& resources = options.resources();
    if (options.node_file.empty() && resources.required_nodes.contains('/'))
        options.node_file = resources.required_nodes;
    if (!options.node_file.empty()) resources.required_nodes = BERTH_TRY(read_node_file(options.node_file));
    if (resources.required_nodes.contains('*'))
        resources.required_nodes = BERTH_TRY(join_names(resources.required_nodes));
    if (resources.excluded_nodes.contains('/'))
        resources.excluded_nodes = BERTH_TRY(read_node_file(resources.excluded_nodes));
    return {};
}

}  // namespace berth
