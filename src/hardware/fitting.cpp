#include "hardware/fitting.h"

#include <algorithm>
#include <cctype>
#include <map>

#include <fmt/core.h>

#include "base/text.h"
#include "hardware/names.h"

namespace berth {
namespace {

using Gpu = proto::Hardware::Gpu;
using Exists = std::function<bool(const std::string&)>;

void add_once(std::vector<std::string>& words, const std::string& word) {
    if (!word.empty() && std::ranges::count(words, word) == 0) words.push_back(word);
}

std::string bare(std::string_view name) {
    std::string letters = to_lower(name);
    std::erase_if(letters, [](unsigned char letter) { return std::isalnum(letter) == 0; });
    return letters;
}

bool is_model(const Gpu& gpu, const std::string& type) {
    return std::ranges::any_of(gpu_features(gpu.name()), [&](const auto& each) { return bare(each) == bare(type); });
}

std::optional<std::uint32_t> nvidia_minor(std::string_view file) {
    constexpr std::string_view nvidia = "/dev/nvidia";
    return file.starts_with(nvidia) ? parse_number<std::uint32_t>(file.substr(nvidia.size())) : std::nullopt;
}

/// The hardware that no node has taken yet.
class Stock {
public:
    Stock(const proto::Hardware& hardware, const Exists& exists)
        : hardware_{hardware},
          exists_{exists},
          cores_{hardware.cores().begin(), hardware.cores().end()},
          memory_{hardware.memory()},
          gpus_{hardware.gpus().begin(), hardware.gpus().end()} {}

    Result<proto::Fittings> take_cpus(const Node& node) {
        const std::size_t claimed = std::size_t{node.sockets} * node.cores_per_socket * node.threads_per_core;
        std::size_t left = 0;
        for (const Core& core : cores_) left += core.threads_size();
        if (left < claimed)
            return fail(fmt::format("Low socket*core*thread count (found {}, configured {})", left, claimed));

        std::vector<std::uint32_t> threads;
        const std::vector<Core*> alike = cores_like(node);
        for (Core* const core : alike) take_threads(*core, node.threads_per_core, threads);
        // The layout is not the machine's, as when a line says only CPUs=.
        for (Core& core : cores_) take_threads(core, claimed - threads.size(), threads);

        // The node's CPUs may be its cores or its sockets. Each is then known by its first thread.
        const std::size_t width = claimed / node.cpus;
        proto::Fittings fittings;
        fittings.set_node(node.name);
        for (std::size_t cpu = 0; cpu < node.cpus; ++cpu) fittings.add_cpus(threads[cpu * width]);
        fittings.set_threads_per_core(width == 1 ? node.threads_per_core : 1);
        fittings.set_cores_per_socket(node.cpus / node.sockets / fittings.threads_per_core());
        return fittings;
    }

    Result<> take_memory(const Node& node) {
        if (memory_ < node.memory)
            return fail(fmt::format("Low RealMemory (found {}, configured {})", memory_.count(), node.memory.count()));
        memory_ -= node.memory;
        return {};
    }

    /// Even if some are lacking, the others keep their numbers, so that jobs stay fenced off from them.
    Result<> take_devices(const NodeGres& claim, std::uint32_t& next_number, proto::Fittings& fittings,
                          std::vector<std::string>& features) {
        const Gres& gres = claim.gres;
        std::int64_t found = 0;
        std::string cause = gres.name == "gpu" ? hardware_.gpu_fault() : "";
        for (std::size_t place = 0; std::cmp_less(place, gres.count); ++place) {
            const std::uint32_t number = next_number++;
            const bool is_listed = place < claim.files.size();
            std::vector<std::string> files = split_list(is_listed ? claim.files[place] : "");
            if (const auto gpu = gres.name == "gpu" ? take_gpu(gres.type, files) : std::nullopt) {
                for (const std::string& feature : gpu_features(gpu->name())) add_once(features, feature);
                if (!is_listed) files = {gpu->file()};
            }
            if (files.empty()) continue;
            const auto missing = std::ranges::find_if(files, [&](const std::string& file) { return !has(file); });
            if (missing != files.end()) {
                cause = *missing + (exists_(*missing) ? " is unknown to NVML" : " is missing");
            } else {
                ++found;
            }
            proto::Fittings::Device& device = *fittings.add_devices();
            device.set_name(gres.name);
            device.set_number(number);
            if (gres.name == "gpu") device.set_ordinal(take_ordinal(files));
            device.mutable_files()->Add(files.begin(), files.end());
        }
        if (found == gres.count) return {};
        if (cause.empty() && gres.name == "gpu" && !gpus_.empty()) cause = "it has a " + gpus_.front().name();
        return fail(fmt::format("gres/{}{}{} count reported lower than configured ({} < {}){}{}", gres.name,
                                gres.type.empty() ? "" : ":", gres.type, found, gres.count, cause.empty() ? "" : ": ",
                                cause));
    }

private:
    using Core = proto::Hardware::Core;

    /// As many cores as the node claims, each with enough threads, and by whole sockets if the machine has those.
    std::vector<Core*> cores_like(const Node& node) {
        const std::size_t wanted = std::size_t{node.sockets} * node.cores_per_socket;
        std::vector<Core*> anywhere;
        std::vector<Core*> by_socket;
        std::map<std::uint32_t, std::vector<Core*>> sockets;
        for (Core& core : cores_) {
            if (std::cmp_less(core.threads_size(), node.threads_per_core)) continue;
            anywhere.push_back(&core);
            std::vector<Core*>& socket = sockets[core.socket()];
            socket.push_back(&core);
            if (socket.size() == node.cores_per_socket) by_socket.insert(by_socket.end(), socket.begin(), socket.end());
        }
        std::vector<Core*> chosen = by_socket.size() >= wanted ? std::move(by_socket) : std::move(anywhere);
        chosen.resize(chosen.size() >= wanted ? wanted : 0);
        return chosen;
    }

    static void take_threads(Core& core, std::size_t most, std::vector<std::uint32_t>& taken) {
        auto& threads = *core.mutable_threads();
        const auto end = threads.begin() + std::min<std::ptrdiff_t>(threads.size(), static_cast<std::ptrdiff_t>(most));
        taken.insert(taken.end(), threads.begin(), end);
        threads.erase(threads.begin(), end);
    }

    /// The one that has any of `files`. Without files, one of the type: its model, or else a part of its name.
    std::optional<Gpu> take_gpu(const std::string& type, std::span<const std::string> files) {
        auto gpu = std::ranges::find_if(gpus_, [&](const Gpu& each) {
            return files.empty() ? is_model(each, type) : std::ranges::count(files, each.file()) > 0;
        });
        if (gpu == gpus_.end() && files.empty())
            gpu = std::ranges::find_if(gpus_, [&](const Gpu& each) { return bare(each.name()).contains(bare(type)); });
        if (gpu == gpus_.end()) return std::nullopt;
        Gpu taken = std::move(*gpu);
        gpus_.erase(gpu);
        return taken;
    }

    /// By NVML's order, else by its file's name, else in the order in which the host's nodes claim their GPUs.
    std::uint32_t take_ordinal(std::span<const std::string> files) {
        const std::uint32_t claimed = claimed_gpus_++;
        const auto& known = hardware_.gpus();
        for (const std::string& file : files) {
            if (const auto gpu = std::ranges::find(known, file, &Gpu::file); gpu != known.end())
                return static_cast<std::uint32_t>(gpu - known.begin());
            if (const auto minor = nvidia_minor(file)) return *minor;
        }
        return claimed;
    }

    /// A GPU that has fallen off its bus leaves its file behind, so NVML's word counts wherever it has one.
    bool has(const std::string& file) const {
        const bool is_for_nvml = !hardware_.gpus().empty() && nvidia_minor(file);
        return exists_(file) && (!is_for_nvml || std::ranges::count(hardware_.gpus(), file, &Gpu::file) > 0);
    }

    const proto::Hardware& hardware_;
    const Exists& exists_;
    std::vector<Core> cores_;
    Mebibytes memory_;
    std::vector<Gpu> gpus_;
    std::uint32_t claimed_gpus_ = 0;
};

}  // namespace

std::vector<Fit> fit_nodes(const proto::Hardware& hardware, std::span<const Node> claims, const Exists& exists) {
    Stock stock{hardware, exists};
    std::vector<Fit> fits;
    for (const Node& node : claims) {
        Fit& fit = fits.emplace_back();
        add_once(fit.features, hardware.generation());
        Result<proto::Fittings> fittings = stock.take_cpus(node);
        if (!fittings) {
            fit.fault = fittings.error().message;
            continue;
        }
        const auto note = [&](const Result<>& taken) {
            if (!taken && fit.fault.empty()) fit.fault = taken.error().message;
        };
        note(stock.take_memory(node));
        std::map<std::string, std::uint32_t> next_numbers;
        for (const NodeGres& claim : node.gres) {
            if (claim.numbered) note(stock.take_devices(claim, next_numbers[claim.gres.name], *fittings, fit.features));
        }
        fit.fittings = std::move(*fittings);
    }
    return fits;
}

int count_cpus(const proto::Hardware& hardware) {
    int cpus = 0;
    for (const proto::Hardware::Core& core : hardware.cores()) cpus += core.threads_size();
    return cpus;
}

std::string node_line(const proto::Hardware& hardware, std::string_view name) {
    int cores = hardware.cores_size();
    int sockets = static_cast<int>(hardware.cores().rbegin()->socket()) + 1;
    const int cpus = count_cpus(hardware);
    // A node's cores and sockets must all be alike, and on a hybrid processor or in a cpuset they are not.
    if (cpus % cores != 0) cores = cpus;
    if (cores % sockets != 0) sockets = 1;
    std::string line = fmt::format("NodeName={} Sockets={} CoresPerSocket={} ThreadsPerCore={} RealMemory={}", name,
                                   sockets, cores / sockets, cpus / cores, hardware.memory());

    std::vector<std::string> features;
    std::vector<Gres> gpus;
    add_once(features, hardware.generation());
    for (const Gpu& gpu : hardware.gpus()) {
        const std::vector<std::string> names = gpu_features(gpu.name());
        for (const std::string& feature : names) add_once(features, feature);
        const auto same = std::ranges::find(gpus, names.front(), &Gres::type);
        ++(same != gpus.end() ? *same : gpus.emplace_back("gpu", names.front(), 0)).count;
    }
    if (!gpus.empty()) line += " Gres=" + format_gres(gpus);
    if (!features.empty()) line += " Features=" + join(features, ",");
    return line;
}

}  // namespace berth
