#include "agent/inspector.h"

#include <fcntl.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "api/convert.h"
#include "net/log.h"

namespace berth {
namespace {

constexpr Duration time_to_survey = 30s;
/// While a node lacks hardware. A GPU's driver may load after the agent has started.
constexpr int rounds_between_surveys = 3;
constexpr std::string_view path_is_fine = "ok";

}  // namespace

Inspector::Inspector(Loop& loop, const StateDir& dir, Handlers handlers)
    : loop_{loop},
      handlers_{std::move(handlers)},
      surveyor_{loop},
      health_{loop, dir, {handlers_.wants_health_check, [this] { report(); }}},
      next_round_{loop} {}

void Inspector::configure(const proto::Welcome& welcome) {
    const auto rules = decoded<NodeRules>(welcome.rules());
    nodes_.assign(welcome.nodes().begin(), welcome.nodes().end());
    claims_.clear();
    for (const proto::Node& claim : welcome.claims()) claims_.push_back(decoded<Node>(claim));
    std::erase_if(paths_, [&](const auto& path) {
        return nodes_.empty() || std::ranges::count(rules.required_paths, path.first) == 0;
    });
    for (const std::string& path : rules.required_paths) {
        if (!nodes_.empty()) paths_.try_emplace(path, loop_);
    }
    between_rounds_ = 2 * std::max(1s, Duration{welcome.report_interval()});
    rounds_since_survey_ = rounds_between_surveys;
    reported_.reset();
    health_.configure(rules, nodes_);
    make_round();
}

void Inspector::set_host_fault(const std::string& fault) {
    if (std::exchange(host_fault_, fault) != fault) report();
}

void Inspector::make_round() {
    if (!claims_.empty() || !paths_.empty()) next_round_.set(between_rounds_, [this] { make_round(); });
    fit();
    const bool is_lacking = std::ranges::any_of(fits_, [](const Fit& fit) { return !fit.fault.empty(); });
    if (is_surveying() || (is_lacking && ++rounds_since_survey_ >= rounds_between_surveys)) survey();
    for (auto& [name, path] : paths_) probe(name, path);
}

void Inspector::survey() {
    rounds_since_survey_ = 0;
    surveyor_.run({"survey"}, time_to_survey, [this](const Errand::Outcome& outcome) {
        proto::Hardware found;
        if (!found.ParseFromString(outcome.output)) found.Clear();
        if (!hardware_ || !found.cores().empty()) hardware_ = std::move(found);
        fit();
    });
}

void Inspector::probe(const std::string& name, Path& path) {
    path.probe.run({"probe", name}, 2 * between_rounds_, [this, &name, &path](const Errand::Outcome& outcome) {
        if (outcome.is_overdue) {
            path.fault = fmt::format("Required path {} hangs", name);
        } else if (outcome.output == path_is_fine) {
            path.fault = "";
        } else if (!outcome.output.empty()) {
            path.fault = fmt::format("Required path {}: {}", name, outcome.output);
        }
        report();
    });
}

void Inspector::fit() {
    if (is_surveying()) return;
    fits_ = claims_.empty() ? std::vector<Fit>{} : fit_nodes(*hardware_, claims_, file_exists);
    std::vector<proto::Fittings> fittings;
    for (const Fit& fit : fits_) {
        if (fit.fittings) fittings.push_back(*fit.fittings);
    }
    handlers_.fitted(std::move(fittings));
    report();
}

void Inspector::report() {
    if (is_surveying() || health_.is_awaited() || between_rounds_ == 0s) return;
    std::string shared_fault = host_fault_;
    for (const auto& [name, path] : paths_) {
        if (!path.fault) return;
        if (shared_fault.empty()) shared_fault = *path.fault;
    }

    proto::Checkup checkup;
    for (std::size_t place = 0; place < nodes_.size() && (!fits_.empty() || !shared_fault.empty()); ++place) {
        proto::Checkup::Finding& finding = *checkup.add_findings();
        finding.set_node(nodes_[place]);
        finding.set_fault(shared_fault);
        if (place >= fits_.size()) continue;
        if (!fits_[place].fault.empty()) finding.set_fault(fits_[place].fault);
        finding.mutable_features()->Add(fits_[place].features.begin(), fits_[place].features.end());
    }
    if (std::exchange(reported_, checkup.SerializeAsString()) == reported_) return;
    const auto unfit = std::ranges::find_if(checkup.findings(), [](const auto& each) { return !each.fault().empty(); });
    if (unfit != checkup.findings().end())
        log::warn(fmt::format("{} takes no jobs: {}", unfit->node(), unfit->fault()));
    handlers_.found(checkup);
}

// Opening alone can be answered from a cache, whereas the free space is always asked of the server.
Result<> probe_path(const std::string& path) {
    Fd file{::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY)};
    // A file server may refuse root what it gives to users.
    if (!file && errno == EACCES) file = Fd{::open(path.c_str(), O_PATH | O_CLOEXEC)};
    struct statfs status{};
    const bool is_fine = file && ::fstatfs(file.get(), &status) == 0;
    return write_all(STDOUT_FILENO, is_fine ? path_is_fine : std::strerror(errno));
}

}  // namespace berth
