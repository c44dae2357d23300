/// The request handler: users send what they like to the real state machine, over the real store.

#include <algorithm>
#include <ranges>

#include <google/protobuf/reflection.h>

#include "fuzz/story.h"
#include "fuzz/targets.h"
#include "request/parse_line.h"
#include "support/test_cluster.h"

namespace berth::fuzz {
namespace {

namespace pb = google::protobuf;

constexpr std::string_view site = R"(
    PriorityType=priority/multifactor PriorityWeightAge=100 PriorityWeightFairshare=1000 PriorityWeightJobSize=10
    PreemptType=preempt/partition_prio PreemptMode=REQUEUE Licenses=matlab:2 GresTypes=gpu MaxArraySize=20
    NodeName=n[1-2] Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=8192 Features=a
    NodeName=g[1-2] CPUs=4 RealMemory=8192 Gres=gpu:V100:2 Features=b
    PartitionName=main Nodes=ALL Default=YES MaxTime=1-0
    PartitionName=quick Nodes=n1,g1 PriorityTier=2)";

void play(const pb::Message& scene, TestCluster& cluster) {
    const pb::Reflection& fields = *scene.GetReflection();
    const pb::FieldDescriptor* const kind = fields.GetOneofFieldDescriptor(scene, scene.GetDescriptor()->oneof_decl(0));
    if (kind == nullptr) return;
    const std::string& name = kind->name();
    if (name == "sbatch") {
        const std::string options = fields.GetString(scene, kind);
        if (parse_job_options(options, cluster.now())) cluster.send(cluster.submission(options));
    } else if (name == "seconds_pass") {
        cluster.pass(Duration{fields.GetUInt32(scene, kind) % 1'000'000});
        cluster.end_overdue();
    } else if (name == "job_ends") {
        if (const JobId job{fields.GetUInt32(scene, kind)}; cluster.agent().attempts.contains(job)) cluster.end(job);
    } else if (name == "controller_restarts") {
        cluster.restart();
    } else if (proto::Request request; request.ParseFromString(fields.GetMessage(scene, kind).SerializeAsString())) {
        cluster.send(request, name == "root" ? root : name == "bob" ? bob : alice);
    }
}

std::vector<JobId> unfinished(TestCluster& cluster) {
    std::vector<JobId> ids;
    for (const Job& job : cluster.queue()) ids.push_back(job.id);
    std::ranges::sort(ids);
    return ids;
}

}  // namespace

void try_requests(std::string_view input) {
    const std::unique_ptr<pb::Message> story = read_story(input);
    const pb::FieldDescriptor* const scenes = story->GetDescriptor()->field(0);
    TestCluster cluster{site};
    for (const pb::Message& scene : story->GetReflection()->GetRepeatedFieldRef<pb::Message>(*story, scenes))
        play(scene, cluster);

    const std::vector<JobId> jobs = unfinished(cluster);
    for (const JobId job : jobs | std::views::take(3)) require(!cluster.why(job, root).empty(), "a job is explained");
    cluster.restart();
    for (const JobId job : jobs) require(cluster.job(job).id == job, "a restart loses no job");
}

}  // namespace berth::fuzz
