#include "store/postgresql.h"

#include <endian.h>
#include <libpq-fe.h>
#include <poll.h>

#include <array>
#include <cctype>
#include <regex>
#include <unordered_map>
#include <vector>

#include <fmt/format.h>

#include "base/text.h"

namespace berth {
namespace {

constexpr Oid bytea_type = 17;
constexpr Oid bigint_type = 20;
constexpr int binary = 1;
constexpr std::string_view division_by_zero = "22012";
/// Bounds what libpq holds of their answers.
constexpr std::size_t most_in_flight = 2000;

/// Every statement is written for an index, and tables swell and shrink faster than their statistics follow.
constexpr const char* settings = R"(
SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;
SET jit = off; SET plan_cache_mode = force_generic_plan; SET synchronous_commit = on; SET client_min_messages = error)";

/// It has one row, and its columns never change, since controllers of any two releases must agree on who leads.
constexpr const char* make_reign = R"(
SELECT pg_advisory_xact_lock(1650815604);
CREATE TABLE IF NOT EXISTS reign AS SELECT 0::bigint epoch, 0::bigint beats, ''::bytea holder, 0::bigint format;
CREATE UNIQUE INDEX IF NOT EXISTS reign_by_epoch ON reign (epoch))";

std::string translated(Sql sql) {
    static const std::regex hints{R"(INDEXED BY \w+|STRICT(, WITHOUT ROWID)?)"};
    static const std::regex integer{"INTEGER"};
    static const std::regex blob{"BLOB"};
    const std::string text = std::regex_replace(
        std::regex_replace(std::regex_replace(sql.text, hints, ""), integer, "BIGINT"), blob, "BYTEA");
    std::string result;
    int count = 0;
    for (std::size_t place = 0; place < text.size(); ++place) {
        if (text[place] != '?')
            result += text[place];
        else
            result += std::isdigit(text[place + 1]) != 0 ? "$" : fmt::format("${}", ++count);
    }
    return result;
}

struct Free {
    void operator()(PGconn* connection) const { PQfinish(connection); }
    void operator()(PGresult* result) const { PQclear(result); }
};
using Answer = std::unique_ptr<PGresult, Free>;

class PostgresqlRow final : public Row {
public:
    explicit PostgresqlRow(const PGresult* result) : result_{result} {}

    int size() const override { return PQnfields(result_); }

    Parameter value(int column) const override {
        if (PQgetisnull(result_, 0, column) != 0) return {};
        const std::string_view bytes{PQgetvalue(result_, 0, column),
                                     static_cast<std::size_t>(PQgetlength(result_, 0, column))};
        if (PQftype(result_, column) == bytea_type) return bytes;
        // Those that are narrower than 64 bits are never negative.
        std::uint64_t number = 0;
        for (const unsigned char byte : bytes) number = number << 8 | byte;
        return number;
    }

private:
    const PGresult* result_;
};

/// Parameters as libpq takes them.
struct Arguments {
    explicit Arguments(std::span<const Parameter> parameters) : count{static_cast<int>(parameters.size())} {
        formats.fill(binary);
        for (std::size_t place = 0; place < parameters.size(); ++place) {
            const auto* const bytes = std::get_if<std::string_view>(&parameters[place].value);
            types.at(place) = bytes != nullptr ? bytea_type : bigint_type;
            lengths[place] = static_cast<int>(bytes != nullptr ? bytes->size() : sizeof(std::uint64_t));
            if (bytes != nullptr) values[place] = bytes->empty() ? "" : bytes->data();
            if (const auto* const number = std::get_if<std::int64_t>(&parameters[place].value)) {
                numbers[place] = htobe64(*number);
                values[place] = reinterpret_cast<const char*>(&numbers[place]);
            }
        }
    }
    Arguments(const Arguments&) = delete;

    static constexpr std::size_t most = 12;

    int count;
    std::array<Oid, most> types{};
    std::array<const char*, most> values{};
    std::array<int, most> lengths{};
    std::array<int, most> formats{};
    std::array<std::uint64_t, most> numbers{};
};

/// It stays in libpq's pipeline mode, where all that is sent between two flushes is a transaction at the least.
/// Any failure closes the connection, which is all that it takes to leave nothing half done.
class Postgresql final : public Database {
public:
    Postgresql(std::string url, Epoch epoch) : url_{std::move(url)}, epoch_{epoch} {}

    Result<> connect() {
        drop();
        // The URL may override what comes before it. A server that vanishes is given up within about four seconds.
        const std::string own_name = fmt::format("berth {}", std::to_underlying(epoch_));
        const std::array keys{
            "connect_timeout",      "tcp_user_timeout", "keepalives_idle",  "keepalives_interval",
            "target_session_attrs", "dbname",           "application_name", static_cast<const char*>(nullptr)};
        const std::array values{"2", "4000", "1", "1", "read-write", url_.c_str(), own_name.c_str()};
        connection_.reset(PQconnectdbParams(keys.data(), values.data(), 1));
        if (PQstatus(connection_.get()) != CONNECTION_OK) return failure();
        PQsetNoticeProcessor(connection_.get(), [](void* /*unused*/, const char* /*notice*/) {}, nullptr);
        BERTH_TRY(run(settings));
        if (PQgetisnull(BERTH_TRY(run("SELECT to_regclass('reign_by_epoch')")).get(), 0, 0) != 0)
            BERTH_TRY(run(make_reign));
        return PQenterPipelineMode(connection_.get()) != 0 ? Result<>{} : failure();
    }

    using Database::send;
    Result<> send(Sql sql, std::span<const Parameter> parameters, Visitor visit, bool* has_changed) override {
        if (!is_in_transaction_ && in_flight_.empty() && !is_alive()) BERTH_TRY(connect());
        const Arguments given{parameters};
        const auto [statement, is_new] = statements_.try_emplace(sql.text);
        if (is_new) {
            statement->second = fmt::to_string(statements_.size());
            if (PQsendPrepare(connection_.get(), statement->second.c_str(), translated(sql).c_str(), given.count,
                              given.types.data()) == 0)
                return failure();
            in_flight_.emplace_back();
        }
        if (PQsendQueryPrepared(connection_.get(), statement->second.c_str(), given.count, given.values.data(),
                                given.lengths.data(), given.formats.data(), binary) == 0)
            return failure();
        in_flight_.emplace_back(std::move(visit), has_changed);
        return in_flight_.size() < most_in_flight ? Result<>{} : flush();
    }

    Result<> flush() override {
        if (in_flight_.empty()) return {};
        if (PQpipelineSync(connection_.get()) == 0) return failure();
        for (const Request& request : std::exchange(in_flight_, {})) {
            if (Result<> received = receive(request); !received) {
                drop();
                return received;
            }
        }
        // That of the transaction which ends here, if none was begun.
        const Answer last{PQgetResult(connection_.get())};
        return PQresultStatus(last.get()) == PGRES_PIPELINE_SYNC ? Result<>{} : failure(last.get());
    }

    const std::string& name() const override { return url_; }

    Result<std::int64_t> format() override {
        if (is_in_transaction_) BERTH_TRY(send("SELECT pg_advisory_xact_lock(1650815604)"));
        return BERTH_TRY(number("SELECT format FROM reign")).value_or(0);
    }

    Result<> migrate(std::span<const Sql> statements, std::int64_t format) override {
        for (const Sql statement : statements) BERTH_TRY(send(statement));
        return send("UPDATE reign SET format = ?", {format});
    }

private:
    struct Request {
        Visitor visit;
        bool* has_changed = nullptr;
    };

    // The lock lets the leader renew its lease, but keeps the epoch as it is until this transaction is over.
    Result<> begin(Access access) override {
        BERTH_TRY(access == Access::Write ? send("BEGIN ISOLATION LEVEL READ COMMITTED")
                                          : send("BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY"));
        is_in_transaction_ = true;
        if (access == Access::Read || epoch_ == Epoch::None) return {};
        // Without the row it is an error, so that the server skips all that follows and locks nothing.
        return send("SELECT 1 / count(*) FROM (SELECT 1 FROM reign WHERE epoch = ? FOR KEY SHARE) AS own", {epoch_});
    }

    Result<> commit() override {
        // A visitor may yet fail.
        BERTH_TRY(flush());
        BERTH_TRY(each("COMMIT", {}, {}));
        is_in_transaction_ = false;
        return {};
    }

    void roll_back() override {
        drop();
        is_in_transaction_ = false;
    }

    Result<> receive(const Request& request) {
        if (request.visit) PQsetSingleRowMode(connection_.get());
        for (bool is_first = true;; is_first = false) {
            const Answer answer{PQgetResult(connection_.get())};
            if (!answer && !is_first) return {};
            const ExecStatusType status = PQresultStatus(answer.get());
            if (status == PGRES_SINGLE_TUPLE)
                BERTH_TRY(request.visit(PostgresqlRow{answer.get()}));
            else if (status != PGRES_TUPLES_OK && status != PGRES_COMMAND_OK)
                return failure(answer.get());
            else if (request.has_changed != nullptr)
                *request.has_changed = std::string_view{PQcmdTuples(answer.get())} != "0";
        }
    }

    /// Before the pipeline begins.
    Result<Answer> run(const char* script) {
        Answer answer{PQexec(connection_.get(), script)};
        const ExecStatusType status = PQresultStatus(answer.get());
        if (status != PGRES_TUPLES_OK && status != PGRES_COMMAND_OK) return failure(answer.get());
        return answer;
    }

    /// A server has nothing to say to an idle connection but that it is closed.
    bool is_alive() const {
        pollfd socket{.fd = PQsocket(connection_.get()), .events = POLLIN};
        return connection_ && ::poll(&socket, 1, 0) == 0;
    }

    void drop() {
        connection_.reset();
        statements_.clear();
        in_flight_.clear();
    }

    std::unexpected<Error> failure(const PGresult* answer = nullptr) {
        const char* const primary = PQresultErrorField(answer, PG_DIAG_MESSAGE_PRIMARY);
        const std::string cause{trim(primary != nullptr ? primary : PQerrorMessage(connection_.get()))};
        const char* const code = PQresultErrorField(answer, PG_DIAG_SQLSTATE);
        drop();
        if (code != nullptr && code == division_by_zero) return fail("another controller has taken the lead");
        return fail(fmt::format("{}: {}", url_, cause.substr(0, cause.find('\n'))));
    }

    const std::string url_;
    const Epoch epoch_;
    std::unique_ptr<PGconn, Free> connection_;
    std::unordered_map<const char*, std::string> statements_;
    std::vector<Request> in_flight_;
    bool is_in_transaction_ = false;
};

}  // namespace

Result<std::unique_ptr<Database>> open_postgresql(const std::string& url, Epoch epoch) {
    auto database = std::make_unique<Postgresql>(url, epoch);
    BERTH_TRY(database->connect());
    return database;
}

}  // namespace berth
