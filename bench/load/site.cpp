#include "load/site.h"

#include <array>

#include <fmt/format.h>

#include "api/convert.h"
#include "load/must.h"

namespace berth::load {
namespace {

constexpr std::uint32_t accounts = 50;

Submission submission_of(const Identity& user) {
    Submission submission{
        .files = {.work_dir = user.home + "/sweep", .submit_dir = user.home + "/sweep"},
        .payload = {.script = fmt::format("#!/bin/bash\n# {}\nmodule load gcc\n./solve \"$1\"\n", user.user)},
    };
    for (int variable = 0; variable < 50; ++variable)
        submission.payload.environment += fmt::format("VARIABLE_{}={}/some/long/path", variable, user.home) + '\0';
    return submission;
}

}  // namespace

Identity user_numbered(std::uint32_t number) {
    const std::uint32_t id = first_uid + number;
    const std::string name = fmt::format("user{}", number);
    return {Uid{id}, Gid{id}, name, name, {Gid{id}}, {name}, "/home/" + name, "/bin/bash", "login1"};
}

std::string node_numbered(std::uint32_t number) { return fmt::format("n{:05}", number); }

std::string write_configuration(const std::string& folder, Size size, const std::string& store_url) {
    std::string dump = "Cluster - load\nParent - root\n";
    for (std::uint32_t account = 0; account < accounts; ++account)
        dump += fmt::format("Account - project{}:Fairshare={}\n", account, 1 + account % 5);
    for (std::uint32_t user = 0; user < size.users; ++user)
        dump += fmt::format("Parent - project{}\nUser - user{}\n", user % accounts, user);
    must(write_file(folder + "/accounts", dump, 0644));
    must(write_file(folder + "/berth.conf",
                    fmt::format("Accounts=accounts\nStore={}\n", store_url.empty() ? "sqlite" : store_url), 0644));
    must(write_file(folder + "/slurm.conf",
                    fmt::format(R"(ClusterName=load
SlurmctldHost=localhost
{}
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
PriorityType=priority/multifactor
PriorityWeightFairshare=10000
PriorityWeightAge=1000
AccountingStorageEnforce=limits
MaxArraySize=1000001
SlurmdTimeout=0
NodeName=n[00000-{:05}] CPUs=64 RealMemory=256000
PartitionName=main Nodes=ALL Default=YES
)",
                                store_url.empty() ? "" : "SlurmctldHost=spare", size.nodes - 1),
                    0644));
    return folder + "/slurm.conf";
}

std::pair<std::string, std::string> user_database(Size size) {
    std::string users = "root:x:0:0::/root:/bin/bash\n";
    std::string groups = "root:x:0:\n";
    for (std::uint32_t number = 0; number < size.users; ++number) {
        const Identity user = user_numbered(number);
        users += fmt::format("{}:x:{}:{}::{}:{}\n", user.user, user.uid, user.gid, user.home, user.shell);
        groups += fmt::format("{}:x:{}:\n", user.group, user.gid);
    }
    return {users, groups};
}

Workload::Workload(Case kind, Size size) : kind_{kind}, size_{size}, users_(size.users) {
    for (std::uint32_t number = 0; number < size.users; ++number) {
        const Identity identity = user_numbered(number);
        encode(identity, users_[number].identity);
        encode(submission_of(identity), *users_[number].request.mutable_submit()->mutable_submission());
    }
}

void Workload::fill(JobId id, proto::Relayed& relayed) {
    constexpr std::array hours{1, 4, 12, 24, 72};
    User& user = users_[std::to_underlying(id) % 10 == 0 ? 0 : 1 + random_() % (users_.size() - 1)];
    proto::Submit& submit = *user.request.mutable_submit();
    submit.set_key(random_());
    proto::Submission& submission = *submit.mutable_submission();
    proto::JobRequest& request = *submission.mutable_request();
    request.set_name(fmt::format("run{}", id));
    request.set_time_limit(Duration{hours[random_() % hours.size()] * 1h}.count());
    choose_resources(id, *request.mutable_resources());
    submission.mutable_files()->set_command(fmt::format("{}/sweep/job.sh {}", user.identity.home(), id));
    submission.mutable_files()->set_submit_line(fmt::format("sbatch -J run{0} job.sh {0}", id));
    submission.mutable_payload()->clear_arguments();
    submission.mutable_payload()->add_arguments(fmt::to_string(id));
    if (const JobId last = std::exchange(user.last_job, id); kind_ == Case::Chains && last != JobId{})
        submission.set_dependency(fmt::format("afterok:{}", last));
    *relayed.mutable_caller() = user.identity;
    user.request.SerializeToString(relayed.mutable_request());
}

void Workload::choose_resources(JobId id, proto::ResourceRequest& resources) {
    constexpr std::array cpus{1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24, 28, 32, 40, 48, 64};
    resources.Clear();
    if (kind_ == Case::Shapes) {
        resources.set_cpus_per_task(1 + std::to_underlying(id) % 32);
        resources.set_memory_per_node(1000 + std::to_underlying(id) / 32);
    } else if (kind_ == Case::Pinned) {
        resources.set_cpus_per_task(cpus[random_() % cpus.size()]);
        resources.set_required_nodes(node_numbered(random_() % size_.nodes));
        resources.set_memory_per_cpu(2000);
    } else if (const std::uint64_t shape = random_() % 1000; shape < 950) {
        resources.set_cpus_per_task(cpus[shape / 50]);
        resources.set_memory_per_cpu(static_cast<std::int64_t>(80 * (1 + shape % 50)));
    } else {
        resources.set_min_nodes(2 << shape % 5);
        resources.set_max_nodes(resources.min_nodes());
        resources.set_exclusive(true);
        resources.set_memory_per_node(static_cast<std::int64_t>(25'000 * (1 + shape / 5 % 10)));
    }
}

}  // namespace berth::load
