/// The socket on which a desktop or a web app listens. Its folder keeps everyone but the job's owner out.
#pragma once

#include <string>

#include "shepherd/as_user.h"

namespace berth {

class AppSocket {
public:
    AppSocket() = default;
    AppSocket(const AppSocket&) = delete;
    ~AppSocket();

    /// Makes the folder, and adds the variables that tell the script of it.
    Result<> prepare(const Job& job, Payload& payload);
    bool is_prepared() const { return !folder_.empty(); }

    /// A child that is the job's owner tells `caller` whether the app listens, and with `connects` carries the bytes.
    Result<> admit(const Assignment& assignment, const Fd& caller, bool connects) const;

private:
    std::string path() const { return folder_ + "/socket"; }

    std::string folder_;
    uid_t owner_ = 0;
};

}  // namespace berth
