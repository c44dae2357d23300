/// Where other hosts call. Until a caller is admitted, it can cost only a little memory for a little while.
#pragma once

#include <map>

#include "model/refusal.h"
#include "net/connection.h"
#include "net/tls.h"
#include "proto/trust.pb.h"

namespace berth {

/// A caller that has shaken hands and said what it wants. It waits for an Admission.
struct Visitor {
    std::unique_ptr<TlsSocket> socket;
    std::string address;
    std::optional<Badge> badge;
    proto::Opening opening;
};

class Gate {
public:
    /// Past this many, the caller that has dawdled longest makes room, once it has had a fair chance.
    static constexpr std::size_t max_waiting = 512;

    /// `tls` is read for each caller, so it may be replaced meanwhile.
    Gate(Loop& loop, Fd listener, const TlsContext& tls, std::function<void(Visitor)> arrived);

    void turn_away(const Visitor& visitor, const Refusal& refusal);

private:
    struct Waiting {
        explicit Waiting(Loop& loop) : patience{loop} {}

        Visitor visitor;
        Timer patience;
        std::chrono::steady_clock::time_point since = std::chrono::steady_clock::now();
    };

    bool is_full() const;
    void accept(Fd socket);
    void drop(std::uint64_t id, const std::string& fault);
    void complain(const Visitor& visitor, const std::string& fault);

    Loop& loop_;
    const TlsContext& tls_;
    std::function<void(Visitor)> arrived_;
    std::map<std::uint64_t, Waiting> waiting_;  // The earliest first.
    std::uint64_t last_id_ = 0;
    Time complaints_since_;
    int complaints_ = 0;
    Listener listener_;
};

}  // namespace berth
