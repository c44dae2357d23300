#include "cli/manual/dispatch.h"

#include <algorithm>
#include <cstdio>

#include <fmt/core.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/process.h"
#include "cli/manual/guide.h"
#include "cli/manual/typed_line.h"

namespace berth::cli {
namespace {

constexpr Command berth_itself{"berth", run_berth};

int ask(const Command& command, std::vector<std::string> query) {
    query.emplace(query.begin(), command.name);
    std::vector<char*> pointers = pointers_to(query);
    return command.run({pointers.data(), query.size()});
}

Result<> write_page(const Command& command, const std::string& path) {
    if (std::freopen(path.c_str(), "w", stdout) == nullptr) return fail_errno(path);
    const int status = ask(command, {std::string{manual_query}});
    if (std::fflush(stdout) != 0) return fail_errno(path);
    if (status == 0 && BERTH_TRY(read_file(path, 1 << 20)).starts_with(".TH ")) return {};
    return fail(fmt::format("{} gives no manual page", command.name), "it must read its options with parse_flags");
}

const Command* find_command(std::span<const Command> table, std::string_view name) {
    const auto found = std::ranges::find(table, name, &Command::name);
    return found == table.end() ? nullptr : &*found;
}

}  // namespace

Result<> write_manual(const std::string& folder) {
    for (const Command& each : command_table()) BERTH_TRY(write_page(each, fmt::format("{}/{}.1", folder, each.name)));
    for (const Command& each : subcommand_table())
        BERTH_TRY(write_page(each, fmt::format("{}/berth-{}.1", folder, each.name)));
    return write_page(berth_itself, folder + "/berth.1");
}

void complete_line(const std::string& line, const std::string& word) {
    const std::vector<std::string> words = typed_words(line);
    const std::string name = base_name(words[0]);
    const std::vector<Command> subcommands = subcommand_table();
    const Command* const command = name != berth_itself.name ? find_command(command_table(), name)
                                   : words.size() > 2        ? find_command(subcommands, words[1])
                                                             : &berth_itself;
    if (command != nullptr) ask(*command, {std::string{completion_query}, line, word});
}

}  // namespace berth::cli
