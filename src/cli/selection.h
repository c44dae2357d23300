/// Which jobs a command is about, and the words that users pick them with.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "model/job_state.h"
#include "syntax/job_ref.h"

namespace berth::cli {

/// A job is selected if it matches some item of every list that is not empty.
struct JobSelection {
    std::vector<JobRef> jobs;
    std::vector<std::string> users;
    std::vector<std::string> groups;
    std::vector<std::string> accounts;
    std::vector<std::string> partitions;
    std::vector<std::string> names;
    std::vector<std::string> qos;
    std::vector<JobState> states;
    std::vector<std::string> nodes;
    std::vector<std::string> licences;
    std::vector<std::string> wckeys;
    std::vector<std::string> reservations;

    /// It asks only for what no job can be, such as a state that Berth does not have.
    bool is_void = false;

    bool operator==(const JobSelection&) const = default;

    /// Adds states by name, "all" included. The error's message is the word that is no state.
    Result<> add_states(std::string_view list);
};

std::vector<JobState> all_job_states();

/// Every name of a state that Slurm has, with commas between.
std::string job_state_names();

/// "1,2_[3,5],4". The error's message is the item that is no job id.
Result<std::vector<JobRef>> parse_job_refs(std::string_view list);

/// The names in a host list or, if `text` has a '/', in the file at that path.
Result<std::vector<std::string>> read_host_names(std::string_view text);

/// This process's user, as a filter names it.
std::string own_user();

/// These ask the name service, which may be slow.
bool user_exists(const std::string& name_or_number);
bool group_exists(const std::string& name_or_number);

}  // namespace berth::cli
