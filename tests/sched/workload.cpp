#include "sched/workload.h"

#include <fmt/format.h>

namespace berth {

std::string Workload::site() {
    std::string text =
        "GresTypes=gpu\nLicenses=matlab:3\nSelectType=select/"
        "cons_tres\nSelectTypeParameters=CR_Core_Memory\nDefMemPerCPU=100\n";
    for (int node = 1; node <= 6; ++node) {
        text += fmt::format("NodeName=n{} CPUs={}", node, one_of({"2", "4", "4", "8"}));
        text += fmt::format(" RealMemory={}", one_of({"1000", "2000", "4000"}));
        text += fmt::format(" Features={}", node % 2 == 0 ? "even" : "odd");
        text += one_of({"", "", " Gres=gpu:2", " Gres=gpu:4", " Weight=5"}) + '\n';
    }
    return text +
           "PartitionName=all Nodes=ALL Default=YES\nPartitionName=low Nodes=n[1-4]\nPartitionName=high Nodes=n[3-6] "
           "PriorityTier=" +
           one_of({"1", "2"}) + '\n';
}

std::string Workload::resources() {
    std::string text = one_of({"-n1", "-n1", "-n2", "-n3", "-n7", "-n12", "-c2", "-c4", "-n3 -c2", "-N2",
                               "-N3 --ntasks-per-node=2", "-N2 -n6", "-N2 --exclusive", "--exclusive", "-N2-3 -n6"});
    if (one_in(3)) text += one_of({" --mem=500", " --mem=1000", " --mem=1800", " --mem-per-cpu=400"});
    if (one_in(5)) text += one_of({" --gres=gpu:1", " --gres=gpu:2", " --gpus=3"});
    if (text.starts_with("-n") && !text.contains("gpu") && one_in(10)) text += " --gpus-per-task=1";
    if (one_in(5)) text += one_of({" -C even", " -C odd", " -C [even|odd]", " -x n1,n4", " -w n3", " --prefer=even"});
    if ((text.starts_with("-c") || text.starts_with("-n1")) && !text.contains("-w") && !text.contains("-x") &&
        one_in(3))
        text += one_of({" -N1 -w n2", " -N1 -w n3", " -N1 -w n6"});
    if (one_in(8)) text += one_of({" -L matlab", " -L matlab:2"});
    return text;
}

}  // namespace berth
