/// `scontrol create`, `update` and `delete`, of a reservation.

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/names.h"
#include "cli/scontrol/changes.h"
#include "cli/scontrol/verbs.h"

namespace berth::cli::scontrol {
namespace {

/// The controller has no name service. Those that it has already may have left it since.
Result<> check_members(Reservation& reservation, const Reservation& present, std::string_view lead) {
    for (std::string& entry : reservation.users) {
        if (std::ranges::count(present.users, entry) > 0) continue;
        const std::size_t sign = entry.starts_with('-') ? 1 : 0;
        const auto user = find_user(entry.substr(sign));
        if (!user) return fail_with(lead, {Denial::InvalidUser, "there is no user " + entry.substr(sign)});
        entry.replace(sign, entry.size(), user->name);
    }
    for (const std::string& entry : reservation.groups) {
        const std::string name = entry.substr(entry.starts_with('-') ? 1 : 0);
        if (std::ranges::count(present.groups, entry) == 0 && !group_exists(name))
            return fail(fmt::format("{}Invalid group id", lead), "there is no group " + name);
    }
    return {};
}

Result<std::string> send(Session& session, proto::Verb verb, const ReservationChanges& changes, std::string_view lead) {
    proto::Request request;
    proto::UpdateReservation& update = *request.mutable_update_reservation();
    update.set_verb(verb);
    encode(changes.reservation, *update.mutable_reservation());
    if (changes.node_count) update.set_node_count(*changes.node_count);
    return BERTH_TRY(or_fail(lead, session.client.call(request))).reservation();
}

Result<> change(Session& session, std::string_view name, Words words, std::string_view lead) {
    const ClusterStatus cluster = BERTH_TRY(or_fail(lead, describe_cluster(session.client, ClusterPart::Reservations)));
    std::vector<std::string> others;
    for (const ReservationStatus& status : cluster.reservations) {
        const Reservation& present = status.reservation;
        others.push_back(present.name);
        if (present.name != name) continue;
        ReservationChanges changes = BERTH_TRY(read_reservation_changes(words, &present, session.style.notation.now));
        BERTH_TRY(check_members(changes.reservation, present, lead));
        BERTH_TRY(send(session, proto::CHANGE, changes, lead));
        return {};
    }
    return fail_with(lead, {Denial::InvalidReservation, suggest(name, others)});
}

}  // namespace

Result<> create_reservation(Session& session, Words words) {
    constexpr std::string_view lead = "Error creating the reservation: ";
    ReservationChanges changes = BERTH_TRY(read_reservation_changes(words, nullptr, session.style.notation.now));
    BERTH_TRY(check_members(changes.reservation, {}, lead));
    print(fmt::format("Reservation created: {}\n", printable(BERTH_TRY(send(session, proto::CREATE, changes, lead)))));
    return {};
}

Result<> update_reservation(Session& session, std::string_view name, Words words) {
    constexpr std::string_view lead = "Error updating the reservation: ";
    Result<> changed = change(session, name, words, lead);
    if (changed) print("Reservation updated.\n");
    // Slurm says it twice.
    if (!changed && changed.error().message.starts_with(lead))
        changed.error().message += "\nslurm_update error: " + changed.error().message.substr(lead.size());
    return changed;
}

Result<> delete_reservation(Session& session, std::string_view name, std::string_view typed) {
    BERTH_TRY(
        send(session, proto::DELETE, {{.name = std::string{name}}}, fmt::format("delete_reservation {}: ", typed)));
    return {};
}

}  // namespace berth::cli::scontrol
