#include "syntax/binding.h"

#include <algorithm>
#include <array>
#include <span>

#include <fmt/core.h>

#include "base/text.h"

namespace berth {
namespace {

using Kind = TaskBinding::Kind;

/// The most CPUs that Linux can be built for.
constexpr std::uint32_t most_numbers = 8192;

/// What follows a kind's name and a colon.
enum class Tail : std::uint8_t { Nothing, Count, Numbers, Masks };

struct Name {
    std::string_view word;
    Kind kind;
    Tail tail = Tail::Nothing;
};

constexpr auto cpu_names = std::to_array<Name>({
    {"none", Kind::None},
    {"no", Kind::None},
    {"rank", Kind::Threads},
    {"threads", Kind::Threads},
    {"thread", Kind::Threads},
    {"cores", Kind::Cores},
    {"core", Kind::Cores},
    {"sockets", Kind::Sockets},
    {"socket", Kind::Sockets},
    {"map_cpu", Kind::Listed, Tail::Numbers},
    {"mask_cpu", Kind::Listed, Tail::Masks},
});

constexpr auto gpu_names = std::to_array<Name>({
    {"none", Kind::None},
    {"closest", Kind::None},  // No GPU is tied to cores, so all are equally close.
    {"per_task", Kind::PerTask, Tail::Count},
    {"single", Kind::Single, Tail::Count},
    {"map_gpu", Kind::Listed, Tail::Numbers},
    {"mask_gpu", Kind::Listed, Tail::Masks},
});

Result<IndexSet> parse_one(std::string_view text) {
    const auto number =
        text.starts_with("0x") ? parse_number<std::uint32_t>(text.substr(2), 16) : parse_number<std::uint32_t>(text);
    if (number && *number < most_numbers) return IndexSet{{*number, *number}};
    return fail(fmt::format("\"{}\" is not a number below {}", text, most_numbers));
}

Result<IndexSet> parse_mask(std::string_view text) {
    const std::string_view digits = text.substr(text.starts_with("0x") ? 2 : 0);
    if (digits.size() > most_numbers / 4) return fail(fmt::format("a mask may have {} bits at most", most_numbers));
    IndexSet set;
    for (std::uint32_t place = 0; place < digits.size(); ++place) {
        const auto bits = parse_number<std::uint32_t>(digits.substr(digits.size() - 1 - place, 1), 16);
        if (!bits) return fail(fmt::format("\"{}\" is not a hexadecimal mask", text));
        for (std::uint32_t bit = 0; bit < 4; ++bit) {
            if ((*bits >> bit & 1) != 0) set.insert(4 * place + bit);
        }
    }
    if (set.empty()) return fail(fmt::format("the mask \"{}\" has no bit set", text));
    return set;
}

/// "ITEM[*TIMES]".
Result<> add_sets(std::string_view text, Tail tail, std::vector<IndexSet>& sets) {
    const std::size_t star = text.find('*');
    const auto times = star == text.npos ? 1 : parse_number<std::uint32_t>(text.substr(star + 1));
    if (times.value_or(0) == 0) return fail(fmt::format("\"{}\" has no count after its *", text));
    if (sets.size() + *times > max_binding_sets)
        return fail(fmt::format("a list may have {} items at most", max_binding_sets));
    const IndexSet set = BERTH_TRY((tail == Tail::Masks ? parse_mask : parse_one)(text.substr(0, star)));
    sets.insert(sets.end(), *times, set);
    return {};
}

Result<TaskBinding> parse(std::string_view typed, std::span<const Name> names, std::string_view choices) {
    const std::string text = to_lower(typed);
    if (text.empty()) return fail("it names no kind of binding");
    TaskBinding binding;
    Tail tail = Tail::Nothing;
    for (const std::string_view item : split(text, ',')) {
        const std::string_view word = item.substr(0, item.find_first_of(":="));
        const auto name = std::ranges::find(names, word, &Name::word);
        if (item == "verbose" || item == "v" || item == "quiet" || item == "q") {
            binding.is_verbose = item.starts_with('v');
        } else if (name != names.end()) {
            binding = {.kind = name->kind, .is_verbose = binding.is_verbose};
            tail = name->tail;
            if ((tail == Tail::Nothing) != (word == item))
                return fail(fmt::format("{} takes {} after a colon", word, word == item ? "a value" : "nothing"));
            if (tail == Tail::Count) {
                binding.count = parse_number<std::uint16_t>(item.substr(word.size() + 1)).value_or(0);
                if (binding.count == 0) return fail(fmt::format("write {}:N, with N from 1 up", word));
            } else if (tail != Tail::Nothing) {
                BERTH_TRY(add_sets(item.substr(word.size() + 1), tail, binding.sets));
            }
        } else if (binding.kind == Kind::Listed) {
            BERTH_TRY(add_sets(item, tail, binding.sets));
        } else {
            return fail(fmt::format("\"{}\" is not one of verbose, quiet, {}", word, choices));
        }
    }
    return binding;
}

}  // namespace

Result<TaskBinding> parse_cpu_binding(std::string_view text) {
    return parse(text, cpu_names, "none, rank, threads, cores, sockets, map_cpu, mask_cpu");
}

Result<TaskBinding> parse_gpu_binding(std::string_view text) {
    return parse(text, gpu_names, "none, closest, per_task, single, map_gpu, mask_gpu");
}

}  // namespace berth
