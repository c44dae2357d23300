/// What each user's last request was admitted as. Most jobs ask for just what their owner's last one did.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/permissions.h"
#include "model/refusal.h"

namespace berth {

class Precedents {
public:
    /// `admit` is called only if there is no precedent. Its answer may depend on the layout and the accounts, but
    /// on the time only through --begin and --deadline.
    Verdict<Packed<JobSpec>> admit(const Caller& caller, const proto::JobRequest& request, auto admit) {
        constexpr std::size_t most_bytes = 1024;
        request.SerializeToString(&asked_);
        if (request.has_begin() || request.has_deadline() || asked_.size() > most_bytes) return admit();

        Precedent& last = by_user_[caller.uid];
        const bool is_same_caller = last.caller == caller && last.caller.role == caller.role;
        if (last.spec && is_same_caller && last.request == asked_) return *last.spec;
        last.spec = BERTH_TRY(admit());
        last.request = asked_;
        if (!is_same_caller) last.caller = caller;
        return *last.spec;
    }

    void clear() { by_user_.clear(); }

private:
    struct Precedent {
        Caller caller;
        std::string request;
        std::optional<Packed<JobSpec>> spec;
    };

    std::map<Uid, Precedent> by_user_;
    std::string asked_;
};

}  // namespace berth
