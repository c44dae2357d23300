/// Amounts of trackable resources under Slurm's names: "cpu", "mem" (in mebibytes), "node",
/// "billing", "gres/gpu", "gres/gpu:v100", "license/matlab". Names are in lower case.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "model/node.h"

namespace berth {

/// Not Slurm's. Every job is one of these, so that a count of jobs is an amount like any other, and
/// wall-clock time is its minutes.
inline constexpr std::string_view tres_jobs = "jobs";
inline constexpr std::string_view tres_billing = "billing";

struct Quantity {
    std::string name;
    double amount = 0;

    bool operator==(const Quantity&) const = default;
};

/// Each name once. One that is missing counts as zero. Rarely over six, so a scan beats a tree.
using Quantities = std::vector<Quantity>;

double amount_of(const Quantities& quantities, std::string_view name);
void add(Quantities& sum, std::string_view name, double amount);
void add(Quantities& sum, const Quantities& more, double times = 1);

/// All that is not zero.
Quantities quantities_of(const Tres& tres);

/// Adds the units of `gres` to each entry of `sum` that one of the `tracked` names counts them under.
void count_gres(Tres& sum, const Gres& gres, std::span<const std::string> tracked);
/// Adds all of a node, with no billing.
void count_node(Tres& sum, const Node& node, std::span<const std::string> tracked_gres);

/// How a partition prices what a job holds.
struct Tariff {
    Quantities weights;          // Without any, a CPU costs one and all else nothing.
    bool takes_largest = false;  // MAX_TRES: the dearest of a node's resources, plus the licences.

    double price(const Tres& tres) const;
};

/// "CPU=1.5,Mem=0.25G,GRES/gpu=8". A weight with a suffix is the price of that much memory.
Result<Quantities> parse_weights(std::string_view text);

}  // namespace berth
