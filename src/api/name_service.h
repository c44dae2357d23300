/// Users as this host's name service knows them. It may hang, and a program that is linked statically cannot ask it.
#pragma once

#include <optional>

#include "model/job.h"

namespace berth {

/// Without `gid`, the user's own group stands for it.
Identity identify(Uid uid, std::optional<Gid> gid = {});

std::optional<Uid> uid_of(const std::string& user);

}  // namespace berth
