/// `scontrol update`, `create` and `delete`: finds what the words are about, and sends the change.

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/scontrol/changes.h"
#include "cli/scontrol/verbs.h"

namespace berth::cli::scontrol {
namespace {

constexpr std::string_view update_error = "slurm_update error: ";

/// Of two that the words name, the earlier is meant: a job's keys include Partition.
enum class Subject : std::uint8_t { Step, Job, Reservation, Node, Partition };

struct SubjectKey {
    std::string_view keyword;
    std::size_t least;
    Subject subject;
};

constexpr auto subject_keys = std::to_array<SubjectKey>({
    {"StepId", 4, Subject::Step},
    {"JobId", 3, Subject::Job},
    {"JobName", 4, Subject::Job},
    {"ReservationName", 3, Subject::Reservation},
    {"NodeName", 3, Subject::Node},
    {"PartitionName", 3, Subject::Partition},
});

struct Specification {
    std::vector<std::string> words;
    std::optional<Subject> subject;
    std::string name;  // The value of the word that gave the subject.

    /// The subject may stand apart from its name, as in "job 12".
    explicit Specification(Words typed) {
        for (std::size_t i = 0; i < typed.size(); ++i) {
            const auto [key, value] = Assignment{typed[i]};
            const SubjectKey* const found = find_keyword(subject_keys, key);
            // In "create reservation Users=bob", the word names nothing.
            if (found != nullptr && found->subject == Subject::Reservation && !value &&
                (i + 1 == typed.size() || typed[i + 1].contains('='))) {
                subject = std::min(subject.value_or(found->subject), found->subject);
                continue;
            }
            const bool is_apart = found != nullptr && !value && i + 1 < typed.size();
            const std::string& word =
                words.emplace_back(is_apart ? fmt::format("{}={}", found->keyword, typed[++i]) : typed[i]);
            if (found == nullptr || (subject && *subject < found->subject) ||
                (subject == found->subject && !name.empty()))
                continue;
            subject = found->subject;
            name = Assignment{word}.value.value_or("");
        }
    }
};

std::unexpected<Error> refuse_subject(Subject subject) {
    if (subject == Subject::Step) return fail("scontrol: error: StepId is not supported", "update the job instead");
    return fail("scontrol: error: NodeName is not supported by create and delete",
                "edit slurm.conf, and run `scontrol reconfigure`");
}

/// What NumCPUs comes to depends on the job.
Result<> update_with_cpus(Session& session, JobChanges changes, const Job& job) {
    BERTH_TRY(changes.share_cpus(job));
    proto::ActOnJobs action;
    *action.mutable_update() = changes.update;
    return act_on_each(session, std::vector{to_string(ref_to(job))}, action);
}

Result<> update_jobs(Session& session, Words words) {
    JobChanges changes = BERTH_TRY(read_job_changes(words, session.style.notation.now));
    const std::vector<std::string> lists =
        changes.ids ? std::vector{*changes.ids} : BERTH_TRY(jobs_named(session, *changes.name, changes.owners));
    if (lists.empty()) return fail(fmt::format("scontrol: error: No jobs with name '{}'", *changes.name));

    proto::ActOnJobs action;
    *action.mutable_update() = changes.update;
    const auto refs = parse_job_refs(join(lists, ","));
    if (!changes.cpus || !refs || refs->empty()) return act_on_each(session, lists, action);

    const auto jobs = list_jobs(session.client, {.jobs = *refs}, {.hidden = true});
    if (!jobs || jobs->empty()) return act_on_each(session, lists, action);
    std::vector<std::string> complaints;
    std::string hint;
    const auto note = [&](const Result<>& result) {
        if (result) return;
        complaints.push_back(result.error().message);
        if (hint.empty()) hint = result.error().hint;
    };
    // The controller says why each of these was not listed.
    std::vector<std::string> absent;
    for (const JobRef& ref : *refs) {
        if (std::ranges::none_of(*jobs, [&](const Job& job) { return names(ref, job); }))
            absent.push_back(to_string(ref));
    }
    note(act_on_each(session, absent, action));
    for (const Job& job : *jobs) note(update_with_cpus(session, changes, job));
    if (complaints.empty()) return {};
    return fail(join(complaints, "\n"), hint);
}

Result<> update_nodes(Session& session, Words words) {
    proto::Request request;
    *request.mutable_update_nodes() = BERTH_TRY(read_node_changes(words));
    BERTH_TRY(or_fail(update_error, session.client.call(request)));
    return {};
}

Verdict<> send_partition(Session& session, proto::Verb verb, const PartitionChanges& changes) {
    proto::Request request;
    proto::UpdatePartition& update = *request.mutable_update_partition();
    update.set_verb(verb);
    encode(changes.partition, *update.mutable_partition());
    update.mutable_partition()->clear_nodes();
    if (changes.nodes) update.set_nodes(*changes.nodes);
    BERTH_TRY(session.client.call(request));
    for (const std::string& remark : changes.remarks) console.advise(remark);
    return {};
}

Result<> update_partition(Session& session, const Specification& asked) {
    if (asked.words.size() == 1) return fail("scontrol: error: No changes specified");
    const auto cluster = BERTH_TRY(or_fail(update_error, describe_cluster(session.client, ClusterPart::Nodes)));
    // The controller refuses a name that it does not know, and suggests another.
    const auto found = std::ranges::find(cluster.partitions, asked.name, &Partition::name);
    const Partition before = found != cluster.partitions.end() ? *found : Partition{.name = asked.name};
    const PartitionChanges changes = BERTH_TRY(read_partition_changes(asked.words, before));
    return or_fail(update_error, send_partition(session, proto::CHANGE, changes));
}

}  // namespace

Result<> update(Session& session, Words words) {
    const Specification asked{words};
    if (!asked.subject)
        return fail("No valid entity in update command",
                    "name a JobId, a NodeName, a PartitionName or a ReservationName");
    switch (*asked.subject) {
        case Subject::Job: return update_jobs(session, asked.words);
        case Subject::Node: return update_nodes(session, asked.words);
        case Subject::Partition: return update_partition(session, asked);
        case Subject::Reservation: return update_reservation(session, asked.name, asked.words);
        default: return refuse_subject(*asked.subject);
    }
}

Result<> create(Session& session, Words words) {
    const Specification asked{words};
    if (!asked.subject || asked.subject == Subject::Job)
        return fail(fmt::format("scontrol: error: Invalid creation entity: {}", words[0]),
                    "name a PartitionName or a reservation");
    if (asked.subject == Subject::Reservation) return create_reservation(session, asked.words);
    if (asked.subject != Subject::Partition) return refuse_subject(*asked.subject);
    const PartitionChanges changes =
        BERTH_TRY(read_partition_changes(asked.words, {.name = asked.name, .min_nodes = 1}));
    return or_fail("Error creating the partition: ", send_partition(session, proto::CREATE, changes));
}

Result<> remove(Session& session, Words words) {
    const Specification asked{words};
    if (!asked.subject || asked.subject == Subject::Job)
        return fail(fmt::format("Invalid deletion entity: {}", words[0]),
                    "name a PartitionName or a ReservationName; scancel ends jobs");
    if (asked.words.size() > 1) return fail("too many arguments for delete keyword");
    if (asked.subject == Subject::Reservation) return delete_reservation(session, asked.name, words[0]);
    if (asked.subject != Subject::Partition) return refuse_subject(*asked.subject);
    const auto sent = send_partition(session, proto::DELETE, {{.name = asked.name}});
    const std::string lead = fmt::format("delete_partition {}: ", words[0]);
    if (!sent && sent.error().denial == Denial::Disabled) return fail(lead + "Partition is in use", sent.error().hint);
    return or_fail(lead, sent);
}

}  // namespace berth::cli::scontrol
