#include "model/discipline.h"

namespace berth {

void set_discipline(Site& site, Discipline discipline) {
    site.backfill = discipline != Discipline::Fcfs;
    site.responsive = discipline == Discipline::Responsive;
    site.reservation_depth = discipline == Discipline::Backfill ? Site{}.reservation_depth : 1;
    // With fewer, an account that runs only small jobs fills so many gaps that it passes its share.
    constexpr std::uint32_t depth_for_fair_share = 8;
    if (site.responsive && site.priority.multifactor && site.priority.fair_share_weight > 0)
        site.reservation_depth = depth_for_fair_share;
}

Discipline discipline_of(const Site& site) {
    if (!site.backfill) return Discipline::Fcfs;
    if (site.responsive) return Discipline::Responsive;
    return site.reservation_depth == 1 ? Discipline::Easy : Discipline::Backfill;
}

}  // namespace berth
