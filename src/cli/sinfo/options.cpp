#include "cli/sinfo/options.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/terminal.h"
#include "syntax/hostlist.h"

namespace berth::cli::sinfo {
namespace {

constexpr std::string_view all_fields =
    "%a|%b|%c|%d|%e|%f|%g|%h|%l|%m|%n|%o|%p|%r|%s|%t|%u|%v|%w|%z|"
    "%A |%B |%C |%D |%E |%F |%G |%H |%I |%L |%M |%N |%O |%P |%R |%S |%T |%U |%V |%X |%Y |%Z ";

/// The partition, and the node that opens a line, widen to fit their longest value.
std::string_view standard_format(const Options& options) {
    const bool is_long = options.long_form;
    if (options.summary) return "%9P %.5a %.10l %.16F %N";
    if (options.each_node)
        return is_long ? "%8N  %.6D %.9P %.11T %4c %.8z %.6m %.8d %.6w %.8f %20E" : "%8N  %.6D %.9P %6t";
    if (options.reasons) return is_long ? "%20E %12U %19H %6t %N" : "%20E %9u %19H %N";
    return is_long ? "%9P %.5a %.10l %.10s %.4r %.8h %.10g %.6D %.11T %N" : "%9P %.5a %.10l %.6D %.6t %N";
}

Result<> take_nodes(Options& options, std::string_view list) {
    auto names = expand_hostlist(list);
    if (!names) return fail(fmt::format("sinfo: error: '{}' invalid entry for --nodes", list), names.error().message);
    std::ranges::sort(*names);
    options.nodes = std::move(*names);
    return {};
}

Result<> take_states(Options& options, std::string_view list) {
    options.states = BERTH_TRY(StateFilter::parse(list));
    return {};
}

Result<> take_interval(Options& options, std::string_view seconds) {
    options.interval = BERTH_TRY(parse_interval("sinfo", seconds));
    return {};
}

using O = Options;

// clang-format off
constexpr auto flags = std::to_array<Flag<O>>({
    {{"all", 'a', "", "hidden partitions too", "SINFO_ALL"}, set<&O::hidden>},
    {{"clusters|cluster", 'M', "LIST", "this cluster's name, or all", "SLURM_CLUSTERS"}, store<&O::clusters>},
    {{"dead", 'd', "", "only nodes that do not answer"}, set<&O::dead>},
    {{"exact", 'e', "", "group only nodes whose figures are equal"}, set<&O::exact>},
    {{"federation", 0, "", no_federation, "SINFO_FEDERATION"}},
    {{"format", 'o', "FORMAT", "columns by letter: \"%9P %.6D\" [SINFO_FORMAT]"}, store<&O::format>},
    {{"Format", 'O', "FORMAT", "columns by name: Partition:9,Nodes"}, store<&O::named_format>},
    {{"hide", 0, "", "no hidden partitions"}, set<&O::hidden, false>},
    {{"iterate", 'i', "SECONDS", "report again and again"}, take_interval},
    {{"json", 0, "", no_json}},
    {{"list-reasons", 'R', "", "why nodes are down or drained"}, set<&O::reasons>},
    {{"local", 0, "", "no effect: there is one cluster"}, no_effect},
    {{"long", 'l', "", "add the date and more columns"}, set<&O::long_form>},
    {{"noconvert", 0, "", "no effect: sizes are always in megabytes"}, no_effect},
    {{"Node", 'N', "", "a line for each node in each of its partitions"}, set<&O::each_node>},
    {{"nodes", 'n', "HOSTS", "only these nodes"}, take_nodes},
    {{"noheader", 'h', "", "leave out the header"}, set<&O::no_header>},
    {{"partition", 'p', "LIST", "only these partitions", "SINFO_PARTITION"}, store_items<&O::partitions>},
    {{"reservation", 'T', "", "list reservations instead"}, set<&O::reservations>},
    {{"responding", 'r', "", "only nodes that answer"}, set<&O::responding>},
    {{"sort", 'S', "KEYS", "order by these letters of -o; a minus reverses one", "SINFO_SORT"}, store<&O::sort>},
    {{"states", 't', "LIST", "only nodes in these states"}, take_states},
    {{"summarize", 's', "", "one line for each partition"}, set<&O::summary>},
    {{"verbose", 'v', "", "no effect: there is no log of plugins to show"}, no_effect},
    {{"yaml", 0, "", no_json}},
});
// clang-format on

}  // namespace

Format Options::chosen_format() const {
    const bool is_all =
        named_format ? equals_ignoring_case(*named_format, "all") : equals_ignoring_case(format.value_or(""), "%all");
    if (is_all) return Format::of_letters(all_fields);
    if (named_format) return Format::of_names(*named_format);
    return Format::of_letters(format ? *format : standard_format(*this));
}

Result<Options> parse_options(Arguments arguments) {
    constexpr Synopsis synopsis{"sinfo", "", "Lists the partitions and the state of their nodes."};
    Options options = BERTH_TRY(parse_flags<Options>(synopsis, flags, arguments));
    if (options.format && options.long_form) {
        return fail(
            "sinfo: fatal: Options -o(--format) and -l(--long) are mutually exclusive. Please remove one and retry.");
    }
    const bool has_chosen = options.has_own_format() || options.summary || options.each_node || options.reasons;
    if (const char* const format = std::getenv("SINFO_FORMAT"); format && !has_chosen) options.format = format;
    return options;
}

}  // namespace berth::cli::sinfo
