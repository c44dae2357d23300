#include "store/sqlite.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <unordered_map>

#include <fmt/format.h>
#include <sqlite3.h>

#include "base/fd.h"

namespace berth {
namespace {

constexpr std::size_t usual_log_pages = 1000;
constexpr std::size_t most_log_pages = 64'000;
/// A larger file would take too long to read through at each start.
constexpr std::uintmax_t most_bytes_checked = 64 << 20;

struct Close {
    void operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }
    void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
};

struct Reset {
    void operator()(sqlite3_stmt* statement) const { sqlite3_reset(statement); }
};

int bind(sqlite3_stmt* statement, int place, const Parameter& parameter) {
    if (const auto* const number = std::get_if<std::int64_t>(&parameter.value))
        return sqlite3_bind_int64(statement, place, *number);
    const auto* const bytes = std::get_if<std::string_view>(&parameter.value);
    if (bytes == nullptr) return sqlite3_bind_null(statement, place);
    // A null pointer would mean NULL.
    return sqlite3_bind_blob64(statement, place, bytes->empty() ? "" : bytes->data(), bytes->size(), SQLITE_STATIC);
}

class SqliteRow final : public Row {
public:
    explicit SqliteRow(sqlite3_stmt* statement) : statement_{statement} {}

    int size() const override { return sqlite3_column_count(statement_); }

    Parameter value(int column) const override {
        const int type = sqlite3_column_type(statement_, column);
        if (type == SQLITE_NULL) return {};
        if (type == SQLITE_INTEGER) return sqlite3_column_int64(statement_, column);
        const auto* const data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
        return std::string_view{data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
    }

private:
    sqlite3_stmt* statement_;
};

class Sqlite final : public Database {
public:
    explicit Sqlite(std::string path) : path_{std::move(path)} {}

    Result<> connect() {
        sqlite3* connection = nullptr;
        // "unix-excl" keeps the index of the write-ahead log in this process's memory, so it works on NFS.
        const int status =
            sqlite3_open_v2(path_.c_str(), &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, "unix-excl");
        connection_.reset(connection);
        if (status != SQLITE_OK) return failure();
        sqlite3_busy_timeout(connection, 1000);
        return run("PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY");
    }

    using Database::send;
    Result<> send(Sql sql, std::span<const Parameter> parameters, Visitor visit, bool* has_changed) override {
        const std::unique_ptr<sqlite3_stmt, Reset> statement{BERTH_TRY(prepare(sql))};
        for (int place = 0; const Parameter& parameter : parameters) {
            if (bind(statement.get(), ++place, parameter) != SQLITE_OK) return failure();
        }
        for (int status = 0; (status = sqlite3_step(statement.get())) != SQLITE_DONE;) {
            if (status != SQLITE_ROW) return failure();
            if (visit) BERTH_TRY(visit(SqliteRow{statement.get()}));
        }
        if (has_changed != nullptr) *has_changed = sqlite3_changes(connection_.get()) > 0;
        return {};
    }

    Result<> flush() override { return {}; }

    const std::string& name() const override { return path_; }
    Result<std::int64_t> format() override { return BERTH_TRY(number("PRAGMA user_version")).value_or(0); }

    Result<> migrate(std::span<const Sql> statements, std::int64_t format) override {
        for (const Sql statement : statements) BERTH_TRY(run(statement.text));
        return run(fmt::format("PRAGMA user_version = {}", format));
    }

    Result<> take_up_writing() override {
        if (std::error_code unknown; std::filesystem::file_size(path_, unknown) <= most_bytes_checked) {
            BERTH_TRY(each("PRAGMA quick_check(1)", {}, [&](const Row& row) -> Result<> {
                return row.bytes(0) == "ok" ? Result<>{} : damaged(row.bytes(0).substr(row.bytes(0).rfind('\n') + 1));
            }));
        }
        // The cache is in kibibytes. A commit that outgrows it writes some pages twice.
        return run("PRAGMA journal_mode = WAL; PRAGMA cache_size = -16384");
    }

    // A flood rewrites the same pages again and again, and a longer log lets a checkpoint copy each just once.
    void expect_rows(std::size_t count) override {
        const std::size_t pages = std::clamp(64 * count, usual_log_pages, most_log_pages);
        sqlite3_wal_autocheckpoint(connection_.get(), static_cast<int>(pages));
        has_long_log_ = has_long_log_ || pages > usual_log_pages;
    }

    Result<> rest() override { return std::exchange(has_long_log_, false) ? recycle_log() : Result<>{}; }
    Result<> recycle_log() override { return send("PRAGMA wal_checkpoint"); }

private:
    Result<> begin(Access access) override { return access == Access::Write ? send("BEGIN IMMEDIATE") : send("BEGIN"); }
    Result<> commit() override { return send("COMMIT"); }
    // It fails if the error has done that already.
    void roll_back() override { std::ignore = send("ROLLBACK"); }

    Result<> run(const std::string& script) {
        if (sqlite3_exec(connection_.get(), script.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) return failure();
        return {};
    }

    Result<sqlite3_stmt*> prepare(Sql sql) {
        auto& statement = statements_[sql.text];
        if (!statement) {
            sqlite3_stmt* prepared = nullptr;
            if (sqlite3_prepare_v3(connection_.get(), sql.text, -1, SQLITE_PREPARE_PERSISTENT, &prepared, nullptr) !=
                SQLITE_OK)
                return failure();
            statement.reset(prepared);
        }
        return statement.get();
    }

    std::unexpected<Error> failure() {
        const int code = sqlite3_errcode(connection_.get());
        const std::string cause = sqlite3_errmsg(connection_.get());
        if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) return damaged(cause);
        return fail(fmt::format("{}: {}", path_, cause),
                    code == SQLITE_BUSY ? "another controller has it open, perhaps on another host" : "");
    }

    std::unexpected<Error> damaged(std::string_view cause) {
        sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
        return damage(fmt::format("{}: {}", path_, cause));
    }

    const std::string path_;
    std::unique_ptr<sqlite3, Close> connection_;
    std::unordered_map<const char*, std::unique_ptr<sqlite3_stmt, Close>> statements_;
    bool has_long_log_ = false;
};

}  // namespace

Result<std::unique_ptr<Database>> open_sqlite(const std::string& path) {
    // Counting its memory takes a lock for each allocation.
    [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    // Only if there is none: closing any descriptor of the file would drop this process's locks on it.
    if (!file_exists(path)) BERTH_TRY(open_file(path, O_WRONLY | O_CREAT, 0600));
    auto database = std::make_unique<Sqlite>(path);
    BERTH_TRY(database->connect());
    return database;
}

}  // namespace berth
