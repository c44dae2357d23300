#include "store/backup.h"

#include <filesystem>

#include <fmt/chrono.h>

#include "base/fd.h"
#include "store/postgresql.h"

namespace berth {
namespace {

namespace fs = std::filesystem;

bool exists(const std::string& path) {
    std::error_code unknown;
    return fs::exists(fs::symlink_status(path, unknown));
}

/// A copy of a store's file, so that opening it, which may bring its format up to date, leaves the first alone.
class WorkingCopy {
public:
    explicit WorkingCopy(std::string path) : path_{std::move(path)} { remove(); }
    WorkingCopy(const WorkingCopy&) = delete;
    ~WorkingCopy() { remove(); }

    Result<std::unique_ptr<Database>> open_from(const std::string& file) const {
        std::error_code error;
        fs::copy_file(file, path_, error);
        if (!error && exists(file + "-wal")) fs::copy_file(file + "-wal", path_ + "-wal", error);
        if (!error) fs::permissions(path_, fs::perms::owner_read | fs::perms::owner_write, error);
        if (error) return fail(fmt::format("cannot copy {}: {}", file, error.message()));
        auto database = open_store({path_});
        if (database) return database;
        return fail(told_of(file, path_, database.error()), "nothing has been changed");
    }

private:
    void remove() const {
        for (std::error_code absent; const char* const suffix : {"", "-wal"}) fs::remove(path_ + suffix, absent);
    }

    std::string path_;
};

Result<> fill_server(const StoreAddress& store, Database& source) {
    const std::unique_ptr<Database> target = BERTH_TRY(open_store(store));
    return target->transact([&]() -> Result<> {
        // Locked, so that no controller starts on half of it.
        if (BERTH_TRY(target->number("SELECT epoch FROM reign FOR UPDATE")) != 0 ||
            BERTH_TRY(target->number("SELECT 1 FROM records UNION ALL SELECT 1 FROM authority LIMIT 1"))) {
            return fail(store.url + " has a cluster's store already",
                        "nothing is overwritten; make a new database, and name that in Store");
        }
        return copy_tables(source, *target);
    });
}

Result<std::optional<std::string>> set_aside(const std::string& file) {
    if (!exists(file) && !exists(file + "-wal")) return std::nullopt;
    std::string name = fmt::format("{}.until-{:%F-%H%M%S}", file, fmt::localtime(std::time(nullptr)));
    while (exists(name)) name += '+';
    for (const char* const suffix : {"", "-wal"}) {
        if (exists(file + suffix)) BERTH_TRY(rename_durably(file + suffix, name + suffix));
    }
    return name;
}

}  // namespace

Result<> back_up(const StoreAddress& store, const std::string& file) {
    if (exists(file)) return fail(file + " exists", "a backup overwrites nothing; give it a new name");
    const bool has_store =
        store.is_shared() ? BERTH_TRY(BERTH_TRY(open_postgresql(store.url))->format()) > 0 : exists(store.file);
    if (!has_store) return fail("there is no store in " + (store.is_shared() ? store.url : store.file));
    const std::unique_ptr<Database> source = BERTH_TRY(open_store(store));
    return make_store_file(file, [&](Database& target) { return copy_tables(*source, target); });
}

Result<std::optional<std::string>> restore(const StoreAddress& store, const std::string& file) {
    const WorkingCopy copy{store.file + ".restoring"};
    const std::unique_ptr<Database> source = BERTH_TRY(copy.open_from(file));
    if (store.is_shared()) {
        BERTH_TRY(fill_server(store, *source));
        return set_aside(store.file);
    }
    const std::string restored = store.file + ".restored";
    BERTH_TRY(make_store_file(restored, [&](Database& target) { return copy_tables(*source, target); }));
    std::optional<std::string> earlier = BERTH_TRY(set_aside(store.file));
    BERTH_TRY(rename_durably(restored, store.file));
    return earlier;
}

Result<> check_nothing_left_behind(const StoreAddress& store) {
    if (!store.is_shared() || !exists(store.file)) return {};
    return fail(fmt::format("Store names a database, but {} is still here", store.file),
                "`berth migrate` moves what it holds to the database; if that is not wanted, move the file away");
}

}  // namespace berth
