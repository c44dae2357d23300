#include "store/database.h"

#include <fmt/format.h>
#include <sqlite3.h>

namespace berth {
namespace {

struct Reset {
    void operator()(sqlite3_stmt* statement) const { sqlite3_reset(statement); }
};

int bind(sqlite3_stmt* statement, int place, const Parameter& parameter) {
    if (const auto* const bytes = std::get_if<std::string_view>(&parameter.value)) {
        // A null pointer would mean NULL.
        return sqlite3_bind_blob64(statement, place, bytes->empty() ? "" : bytes->data(), bytes->size(), SQLITE_STATIC);
    }
    return sqlite3_bind_int64(statement, place, std::get<std::int64_t>(parameter.value));
}

}  // namespace

std::int64_t Row::integer(int column) const { return sqlite3_column_int64(statement_, column); }

std::string_view Row::bytes(int column) const {
    const auto* const data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

Result<> Row::parse(int column, Message& message) const {
    if (parse_message(bytes(column), message)) return {};
    return fail(fmt::format("{}: a record is damaged", sqlite3_db_filename(sqlite3_db_handle(statement_), "main")));
}

void Database::Close::operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }
void Database::Close::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Result<Database> Database::open(const std::string& path) {
    // Counting its memory takes a lock for each allocation.
    [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    Database database;
    database.path_ = path;
    sqlite3* connection = nullptr;
    // "unix-excl" keeps the index of the write-ahead log in this process's memory, so it works on NFS.
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    const int status = sqlite3_open_v2(path.c_str(), &connection, flags, "unix-excl");
    database.connection_.reset(connection);
    if (status != SQLITE_OK) return database.failure();
    sqlite3_busy_timeout(connection, 1000);
    return database;
}

Result<> Database::run_script(const std::string& script) {
    if (sqlite3_exec(connection_.get(), script.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) return failure();
    return {};
}

Result<> Database::each(Sql sql, Parameters parameters, const Visitor& visit) {
    const std::unique_ptr<sqlite3_stmt, Reset> statement{BERTH_TRY(prepare(sql))};
    int place = 0;
    for (const Parameter& parameter : parameters) {
        if (bind(statement.get(), ++place, parameter) != SQLITE_OK) return failure();
    }
    while (true) {
        const int status = sqlite3_step(statement.get());
        if (status == SQLITE_DONE) return {};
        if (status != SQLITE_ROW) return failure();
        if (visit) BERTH_TRY(visit(Row{statement.get()}));
    }
}

Result<std::optional<std::int64_t>> Database::number(Sql sql, Parameters parameters) {
    std::optional<std::int64_t> value;
    sqlite3_stmt* const statement = BERTH_TRY(prepare(sql));
    BERTH_TRY(each(sql, parameters, [&](const Row& row) -> Result<> {
        if (sqlite3_column_type(statement, 0) != SQLITE_NULL) value = row.number(0);
        return {};
    }));
    return value;
}

Result<> Database::transact(const std::function<Result<>()>& write) {
    BERTH_TRY(run("BEGIN IMMEDIATE"));
    Result<> result = write();
    if (result) result = run("COMMIT");
    // Some errors roll the transaction back by themselves.
    if (sqlite3_get_autocommit(connection_.get()) == 0) BERTH_TRY(run("ROLLBACK"));
    return result;
}

void Database::checkpoint_at(std::size_t pages) {
    sqlite3_wal_autocheckpoint(connection_.get(), static_cast<int>(pages));
}

std::int64_t Database::last_inserted() const { return sqlite3_last_insert_rowid(connection_.get()); }

bool Database::has_changed_rows() const { return sqlite3_changes(connection_.get()) > 0; }

Result<sqlite3_stmt*> Database::prepare(Sql sql) {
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

std::unexpected<Error> Database::failure() const {
    const bool is_taken = sqlite3_errcode(connection_.get()) == SQLITE_BUSY;
    return fail(fmt::format("{}: {}", path_, sqlite3_errmsg(connection_.get())),
                is_taken ? "another controller has it open, perhaps on another host" : "");
}

}  // namespace berth
