/// The slurm.conf that a command hands to the controller.
#pragma once

#include <string>

#include "config/load.h"

namespace berth::cli {

struct Configuration {
    std::string path;  // Absolute.
    Site site;
    std::string store_url;
};

/// Prints the warnings. The controller reads the files again, but here their faults reach whoever can mend them.
Result<Configuration> read_configuration(const std::string& path);

}  // namespace berth::cli
