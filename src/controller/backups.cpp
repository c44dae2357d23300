#include "controller/backups.h"

#include <unistd.h>

#include <fmt/core.h>

#include "api/daemon_lock.h"
#include "api/unix_socket.h"
#include "base/fd.h"
#include "store/backup.h"

namespace berth {
namespace {

constexpr std::size_t max_path_bytes = 4096;

Result<StoreAddress> store_for(const StateDir& dir, const SiteSource& given) {
    const SiteSource source = BERTH_TRY(source_for(dir, given));
    return source.has_site_programs ? store_of(dir, BERTH_TRY(load_site(source.configuration)))
                                    : StoreAddress::in(dir.store());
}

Result<> ask_controller(const StateDir& dir, const std::string& file) {
    const Fd socket = BERTH_TRY(connect_unix(dir.backup_socket()));
    std::string frame;
    append_frame(frame, file);
    BERTH_TRY(send_bytes(socket.get(), frame));
    const std::string reply = BERTH_TRY(read_all(socket.get(), 1 << 16));
    if (reply.size() < frame_header_bytes) return fail("the controller stopped before the backup was made");
    return reply.size() == frame_header_bytes ? Result<>{} : fail(reply.substr(frame_header_bytes));
}

Result<std::string> put_in_place(const StateDir& dir, const StoreAddress& store, const std::string& file) {
    BERTH_TRY(make_folders(dir));
    if (BERTH_TRY(holder_of_role(dir, Daemon::Controller)))
        return fail("the controller is running", "stop it with `berth down`; running jobs go on");
    const std::optional<std::string> earlier = BERTH_TRY(restore(store, file));
    return fmt::format("The store is now in {}.{}", store.is_shared() ? store.url : store.file,
                       earlier ? fmt::format(" The earlier one is kept as {}.", *earlier) : "");
}

}  // namespace

Result<> make_backup(const StateDir& dir, const SiteSource& given, const std::string& file) {
    if (BERTH_TRY(holder_of_role(dir, Daemon::Controller))) {
        if (const std::string own = StoreAddress::in(dir.store()).file; file_exists(own))
            return ask_controller(dir, file);
    }
    return back_up(BERTH_TRY(store_for(dir, given)), file);
}

Result<std::string> restore_backup(const StateDir& dir, const SiteSource& given, const std::string& file) {
    return put_in_place(dir, BERTH_TRY(store_for(dir, given)), file);
}

Result<std::string> move_to_server(const StateDir& dir, const SiteSource& given) {
    const StoreAddress store = BERTH_TRY(store_for(dir, given));
    if (!store.is_shared())
        return fail("there is nowhere to move the store", "name a database in berth.conf: Store=postgresql://...");
    if (!file_exists(store.file)) return fail("there is nothing to move: " + store.file + " is not there");
    return put_in_place(dir, store, store.file);
}

BackupService::BackupService(Loop& loop, Fd listener, StoreAddress store)
    : loop_{loop},
      store_{std::move(store)},
      listener_{loop, std::move(listener), [this](Fd socket) { admit(std::move(socket)); }} {}

void BackupService::admit(Fd socket) {
    if (!copier_) copier_.emplace(loop_, 1);
    const auto caller = callers_.emplace(callers_.end());
    Connection::Handlers handlers{
        .received =
            [this, caller](std::string_view file) {
                copier_->run([this, file = std::string{file}] { return back_up(store_, file); },
                             [weak = std::weak_ptr{*caller}](const Result<>& made) {
                                 if (const auto connection = weak.lock())
                                     connection->send(made ? "" : made.error().message + '\n' + made.error().hint);
                             });
                return true;
            },
        .closed = [this, caller] { callers_.erase(caller); },
        .drained = [this, caller] { callers_.erase(caller); },
    };
    *caller = std::make_shared<Connection>(loop_, std::move(socket), max_path_bytes, std::move(handlers));
}

}  // namespace berth
