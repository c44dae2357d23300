/// `berth backup` and `berth restore`. Only the controller can read a file that it has open, so it makes that backup.
#pragma once

#include <list>

#include "controller/site_source.h"
#include "net/connection.h"

namespace berth {

/// `file` is an absolute path.
Result<> make_backup(const StateDir& dir, const SiteSource& given, const std::string& file);

/// Each returns what to tell the admin.
Result<std::string> restore_backup(const StateDir& dir, const SiteSource& given, const std::string& file);
Result<std::string> move_to_server(const StateDir& dir, const SiteSource& given);

/// A caller sends a path, and gets an error's text or an empty message.
class BackupService {
public:
    /// Only the controller's own user may be able to call `listener`.
    BackupService(Loop& loop, Fd listener, StoreAddress store);

private:
    void admit(Fd socket);

    Loop& loop_;
    const StoreAddress store_;
    std::list<std::shared_ptr<Connection>> callers_;
    std::optional<Workers> copier_;
    Listener listener_;
};

}  // namespace berth
