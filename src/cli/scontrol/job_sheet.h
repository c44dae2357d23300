/// What `scontrol show job` and `scontrol show step` print.
#pragma once

#include <string>

#include "cli/scontrol/sheet.h"

namespace berth::cli::scontrol {

std::string job_sheet(const Job& job, const SheetStyle& style, const NodeNames& closed_nodes = {});

std::string step_sheet(const Job& job, const Step& step, const SheetStyle& style);

}  // namespace berth::cli::scontrol
