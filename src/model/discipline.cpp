#include "model/discipline.h"

namespace berth {

void set_discipline(Site& site, Discipline discipline) {
    site.backfill = discipline != Discipline::Fcfs;
    site.responsive = discipline == Discipline::Responsive;
    site.reservation_depth = discipline == Discipline::Backfill ? Site{}.reservation_depth : 1;
}

Discipline discipline_of(const Site& site) {
    if (!site.backfill) return Discipline::Fcfs;
    if (site.responsive) return Discipline::Responsive;
    return site.reservation_depth == 1 ? Discipline::Easy : Discipline::Backfill;
}

}  // namespace berth
