/// The command lines of the commands that list and change things, up to the text or the request that they make.

#include "base/text.h"
#include "cli/fixtures.h"
#include "cli/sacct/report.h"
#include "cli/sacctmgr/listing.h"
#include "cli/sacctmgr/plan.h"
#include "cli/scancel/options.h"
#include "cli/scontrol/changes.h"
#include "cli/sinfo/report.h"
#include "cli/squeue/report.h"
#include "cli/sreport/query.h"
#include "config/account_file.h"
#include "fuzz/targets.h"

namespace berth::fuzz {
namespace {

using namespace cli;

std::vector<Job> some_jobs() {
    static const std::vector jobs{
        waiting_job(1, "-J next -p main,quick -t 2-12 --gres=gpu:2 -L matlab -C a|b"),
        as_range(waiting_job(2, "-J many -p main"), "1-5,9", 2),
        started(waiting_job(3, "-J ééé -p main -t 90"), noon - 65s, "n1"),
        ended(started(waiting_job(4, "-J done -p main"), noon - 35min, "n2"), {noon - 5min, JobState::Failed, {3}})};
    return jobs;
}

void try_squeue(const std::string& line) {
    const auto options = parse_line(squeue::parse_options, line);
    if (!options || options->is_answered) return;
    std::string out;
    if (const auto report = squeue::Report::compile(*options))
        report->write(some_jobs(), {.notation = {.now = noon}}, out, [](std::string&) {});
}

void try_sinfo(const std::string& line) {
    const auto options = parse_line(sinfo::parse_options, line);
    if (options && !options->is_answered) std::ignore = sinfo::render(*options, small_cluster(), {.now = noon});
}

void try_sacct(const std::string& line) {
    const auto options = parse_line(sacct::parse_options, line);
    if (!options || options->is_answered) return;
    const auto table = sacct::compile_table(*options);
    const auto window = options->window(noon);
    if (!table || !window) return;
    const sacct::Context context{
        .notation = {.now = noon, .pads_lengths = true}, .sizes = *options, .with_steps = true};
    std::string out;
    std::vector<Job> jobs = some_jobs();
    table->append_header(out);
    sacct::Report report{*options, *table, context, *window};
    report.add(jobs, out);
    report.finish(out);
}

sacctmgr::Ledger some_accounts() {
    sacctmgr::Ledger ledger{{Directory::foundation().to_tree(), "m3", {"cpu", "mem", "node", "gres/gpu"}, {"main"}}};
    constexpr std::string_view dump =
        "Cluster - m3\nQOS - gold\nParent - root\nAccount - physics\nParent - physics\n"
        "User - alice\nAccount - lab\nParent - lab\nUser - bob\n";
    require(config::load_dump({dump, "dump", "m3", ledger.tres}, ledger).has_value(), "the sample loads");
    return ledger;
}

void try_sacctmgr(std::string_view input, Words words) {
    using namespace sacctmgr;
    static const Ledger ledger = some_accounts();
    std::ignore = plan_load({"dump", std::string{input}}, ledger);
    for (const Entity entity : {Entity::Account, Entity::User, Entity::Qos, Entity::Coordinator}) {
        std::ignore = plan_addition(entity, words, ledger);
        std::ignore = plan_modification(entity == Entity::Coordinator ? Entity::Cluster : entity, words, ledger);
        std::ignore = plan_deletion(entity, words, ledger);
    }
    for (const Entity entity : {Entity::Account, Entity::User, Entity::Association, Entity::Qos, Entity::Tres}) {
        if (const auto query = read_query(entity, words)) std::ignore = render(*query, ledger, "head", {});
    }
}

}  // namespace

void try_listings(std::string_view input) {
    const std::string line = "command " + std::string{input};
    if (!split_command(line)) return;
    try_squeue(line);
    try_sinfo(line);
    try_sacct(line);
    std::ignore = parse_line(scancel::parse_options, line);
}

/// Each input is the words of scontrol, sacctmgr and sreport, and a dump of the accounts.
void try_administration(std::string_view input) {
    const std::vector<std::string> words = split_command(input).value_or(std::vector<std::string>{});
    if (auto changes = scontrol::read_job_changes(words, noon); changes && changes->cpus)
        std::ignore = changes->share_cpus(some_jobs().front());
    std::ignore = scontrol::read_node_changes(words);
    std::ignore = scontrol::read_partition_changes(words, {.name = "main"});
    if (const auto made = scontrol::read_reservation_changes(words, nullptr, noon))
        std::ignore = scontrol::read_reservation_changes(words, &made->reservation, noon);
    if (!words.empty()) std::ignore = sreport::read_query(words, noon);
    try_sacctmgr(input, words);
}

}  // namespace berth::fuzz
