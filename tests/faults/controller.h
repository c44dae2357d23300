/// The real state machine and store, in a shell that follows src/controller/ and that can fail at any point.
#pragma once

#include "core/cluster.h"
#include "faults/network.h"
#include "faults/witness.h"
#include "store/archive.h"
#include "store/store.h"

namespace berth::faults {

/// The store, and what a database server would add to it.
struct Vault {
    Store& store;
    Archive& archive;
    bool is_shared = false;  // It stands for PostgreSQL.
    Epoch epoch = Epoch::None;
    Moment lease_end{};
    int commits_under_way = 0;
};

class Controller {
public:
    Controller(std::string name, World& world, Network& network, Witness& witness, Vault& vault, const Site& site);
    Controller(const Controller&) = delete;

    /// Whether it believes so.
    bool leads() const { return cluster_ != nullptr; }
    bool has_jobs() const { return leads() && cluster_->state().jobs.record_count() > 0; }

    void crash();
    void pause(Moment length);
    void set_clock(Duration error);

private:
    struct Batch {
        std::shared_ptr<Cluster> maker;  // Its jobs need it, and a commit may outlive the controller.
        Process process;
        Epoch epoch{};
        Time time;
        Effects effects;
    };

    Time read_clock();
    void watch_lead();
    void restore();
    void stop();

    void admit(const std::string& host, const Network::Socket& socket);
    void hear(AgentId agent, const std::string& host, const std::string& bytes);
    void hang_up(AgentId agent);
    void apply(Event event);

    void settle_soon();
    void settle();
    void put_through(const std::shared_ptr<Batch>& batch);
    bool commit(const Batch& batch);
    void complete(Effects& effects);
    void send_too_soon(Effects& effects);
    void finish(const Effects& effects);
    void release(const Effects& effects);
    void send(const Outgoing& outgoing);
    void recall(const Recall& recall);
    void recover();

    std::string name_;
    World& world_;
    Network& network_;
    Witness& witness_;
    Vault& vault_;
    const Site& site_;

    Duration clock_error_{};
    Moment down_until_{};
    Process process_;
    Epoch epoch_ = Epoch::None;
    std::shared_ptr<Cluster> cluster_;
    std::map<AgentId, Network::Socket> agents_;
    std::map<std::string, Moment> last_heard_;
    std::uint64_t last_agent_ = 0;
    std::uint64_t last_alarm_ = 0;
    bool is_settle_due_ = false;
    bool is_busy_ = false;
    Lane reader_;
    Lane from_reader_;
};

}  // namespace berth::faults
