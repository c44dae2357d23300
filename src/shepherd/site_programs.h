/// A job's Prolog or Epilog: the site's programs, which run one after another with the shepherd's privilege.
#pragma once

#include <string>
#include <vector>

#include "shepherd/assignment.h"
#include "shepherd/children.h"
#include "shepherd/moment.h"

namespace berth {

class SitePrograms {
public:
    enum class Kind : std::uint8_t { Prolog, Epilog };

    /// Starts the first. Each of the host's nodes gets them all, in the reverse order of their names.
    SitePrograms(const Assignment& assignment, Kind kind);

    void note(const Death& death);
    /// Kills one that has run for too long.
    void tend();
    Due next_due() const { return deadline_; }

    bool is_over() const { return running_ == 0; }
    /// The reason to drain the node, once one has failed. The rest are then not run.
    const std::string& fault() const { return fault_; }

private:
    struct Call {
        std::string program;
        std::string node;
    };

    void start_next();
    void give_up(std::string_view cause);

    const Assignment& assignment_;
    Kind kind_;
    std::vector<Call> calls_;  // The last is under way.
    pid_t running_ = 0;
    Due deadline_;
    std::string fault_;
};

}  // namespace berth
