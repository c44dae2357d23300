/// What squeue, scontrol, sacct and sstat all say of a step, in Slurm's terms.
#pragma once

#include <span>
#include <string>

#include "model/job.h"

namespace berth::cli {

/// The commands list a batch script as a step, which the controller knows nothing of.
inline constexpr StepId script_step{0xfffffffb};

inline bool is_script(const Step& step) { return step.id == script_step; }

/// Puts the script's step ahead of the others, in each batch job that has started.
void add_script_steps(std::span<Job> jobs);

/// "0" or "batch".
std::string step_label(const Step& step);

/// Whether the references name the step or its whole job. If there are none, they name all.
bool is_named(std::span<const JobRef> refs, const Job& job, const Step& step);

/// Whether it has tasks on any of the nodes, if there are any.
bool is_on(std::span<const std::string> nodes, const Step& step);

/// A step is suspended with its job, and counts as running until its tasks are gone.
JobState state_of(const Job& job, const Step& step);
ExitStatus exit_of(const Step& step);
Duration elapsed(const Job& job, const Step& step, Time now);

/// "Block", "Cyclic" and so on.
const char* layout_of(const Step& step);

/// What its first node has, as in "gres:gpu:1". Empty if nothing.
std::string tres_per_node(const Step& step);

/// The worst of the job's numbered steps'.
ExitStatus derived_exit(const Job& job);

/// How many of that resource there are, of any type if `tracked` names none.
std::int64_t units_in(std::span<const GresUse> uses, const Gres& tracked);

}  // namespace berth::cli
