#include "request/other_directives.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"

namespace berth {
namespace {

using Words = std::vector<std::string>;

/// The value is appended to the counterpart. Without one, the option has no effect, as under Slurm.
struct Translation {
    std::string_view prefix;
    std::string_view name;
    std::string_view counterpart;
    bool has_value = true;
};

constexpr auto options = std::to_array<Translation>({
    {pbs_prefix, "-A", "--account="},
    {pbs_prefix, "-e", "--error="},
    {pbs_prefix, "-h", "--hold", false},
    {pbs_prefix, "-J", "--array="},
    {pbs_prefix, "-j", ""},
    {pbs_prefix, "-k", ""},
    {pbs_prefix, "-M", "--mail-user="},
    {pbs_prefix, "-N", "--job-name="},
    {pbs_prefix, "-o", "--output="},
    {pbs_prefix, "-q", "--partition="},
    {pbs_prefix, "-S", ""},
    {pbs_prefix, "-t", "--array="},
    {pbs_prefix, "-V", "", false},
    {pbs_prefix, "-v", "--export=ALL,"},
    {lsf_prefix, "-cwd", "--chdir="},
    {lsf_prefix, "-e", "--error="},
    {lsf_prefix, "-J", "--job-name="},
    {lsf_prefix, "-M", "--mem-per-cpu="},
    {lsf_prefix, "-m", "--nodelist="},
    {lsf_prefix, "-n", "--ntasks="},
    {lsf_prefix, "-o", "--output="},
    {lsf_prefix, "-q", "--partition="},
    {lsf_prefix, "-W", "--time="},
    {lsf_prefix, "-x", "--exclusive", false},
});

struct Resource {
    std::string_view name;
    std::string_view counterpart;
};

/// Those of PBS's -l.
constexpr auto resources = std::to_array<Resource>({
    {"walltime", "--time="},
    {"nodes", "--nodes="},
    {"select", "--nodes="},
    {"ppn", "--ntasks-per-node="},
    {"mpiprocs", "--ntasks-per-node="},
    {"ncpus", "--mincpus="},
    {"mem", "--mem="},
    {"pmem", "--mem-per-cpu="},
    {"file", "--tmp="},
    {"gpus", "--gpus-per-node="},
    {"ngpus", "--gpus-per-node="},
});

std::unexpected<Error> untranslated(std::string_view prefix, std::string_view what) {
    return fail(fmt::format("{} {} is not supported", prefix, what),
                fmt::format("write it as an #SBATCH line, or skip every {} line with --ignore-pbs", prefix));
}

/// "walltime=1:00:00,nodes=2:ppn=8".
Result<> add_resources(std::string_view list, Words& words) {
    for (const std::string_view item : split(list, ',')) {
        for (const std::string_view piece : item.starts_with("walltime=") ? std::vector{item} : split(item, ':')) {
            const std::size_t equals = piece.find('=');
            const auto* const resource = std::ranges::find(resources, piece.substr(0, equals), &Resource::name);
            if (resource == resources.end() || equals == piece.npos)
                return untranslated(pbs_prefix, fmt::format("-l {}", piece));
            words.push_back(fmt::format("{}{}", resource->counterpart, piece.substr(equals + 1)));
        }
    }
    return {};
}

/// "abe": on abort, at the beginning and at the end.
std::string mail_option(std::string_view letters) {
    return fmt::format("--mail-type=NONE{}{}{}", letters.contains('a') ? ",FAIL" : "",
                       letters.contains('b') ? ",BEGIN" : "", letters.contains('e') ? ",END" : "");
}

/// PBS's options are single letters, and a value may follow one directly: -lnodes=2.
Words separate_values(std::span<const std::string> words) {
    Words separated;
    for (const std::string& word : words) {
        const bool is_joined = word.size() > 2 && word[0] == '-' && word[1] != '-';
        separated.push_back(is_joined ? word.substr(0, 2) : word);
        if (is_joined) separated.push_back(word.substr(2));
    }
    return separated;
}

}  // namespace

Result<Words> translate_directive(std::string_view prefix, Words words) {
    const bool is_pbs = prefix == pbs_prefix;
    if (is_pbs) words = separate_values(words);
    Words translated;
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string& name = words[i];
        const auto* const row =
            std::ranges::find_if(options, [&](const Translation& t) { return t.prefix == prefix && t.name == name; });
        const bool is_listed = row != options.end();
        if (!is_listed && !(is_pbs && (name == "-l" || name == "-m" || name == "-r")))
            return untranslated(prefix, name);
        const bool has_value = !is_listed || row->has_value;
        if (has_value && ++i == words.size()) return fail(fmt::format("{} {} needs a value", prefix, name));

        if (!is_listed) {
            if (name == "-l") BERTH_TRY(add_resources(words[i], translated));
            if (name == "-m") translated.push_back(mail_option(words[i]));
            if (name == "-r") translated.emplace_back(words[i] == "n" ? "--no-requeue" : "--requeue");
        } else if (!row->counterpart.empty()) {
            // LSF's HH:MM would read as MM:SS.
            const bool lacks_seconds = name == "-W" && words[i].contains(':');
            translated.push_back(
                fmt::format("{}{}{}", row->counterpart, has_value ? words[i] : "", lacks_seconds ? ":00" : ""));
        }
    }
    return translated;
}

}  // namespace berth
