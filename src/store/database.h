/// One connection to an SQLite database, for one thread at a time.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>

#include "api/framing.h"
#include "base/result.h"
#include "base/time.h"

struct sqlite3;
struct sqlite3_stmt;

namespace berth {

/// A statement's text. Only a literal makes one, so a value can reach SQL only as a parameter.
struct Sql {
    consteval Sql(const char* literal) : text{literal} {}
    const char* text;
};

/// A number, or bytes that outlive the statement's run.
struct Parameter {
    Parameter(std::integral auto number) : value{static_cast<std::int64_t>(number)} {}
    template <class Enum>
        requires std::is_enum_v<Enum>
    Parameter(Enum number) : Parameter{std::to_underlying(number)} {}
    Parameter(Time time) : Parameter{time.time_since_epoch().count()} {}
    Parameter(const std::string& bytes) : value{bytes} {}
    Parameter(std::string_view bytes) : value{bytes} {}

    std::variant<std::int64_t, std::string_view> value;
};

using Parameters = std::initializer_list<Parameter>;

class Row {
public:
    explicit Row(sqlite3_stmt* statement) : statement_{statement} {}

    template <class Number = std::int64_t>
    Number number(int column) const {
        return static_cast<Number>(integer(column));
    }
    std::string_view bytes(int column) const;
    Result<> parse(int column, Message& message) const;

private:
    std::int64_t integer(int column) const;

    sqlite3_stmt* statement_;
};

class Database {
public:
    using Visitor = std::function<Result<>(const Row&)>;

    /// Makes the file if there is none. No other process can use it while this one has it open.
    static Result<Database> open(const std::string& path);

    /// Runs several statements, which take no parameters.
    Result<> run_script(const std::string& script);
    Result<> run(Sql sql, Parameters parameters = {}) { return each(sql, parameters, nullptr); }
    /// `visit` may run any statement but this one.
    Result<> each(Sql sql, Parameters parameters, const Visitor& visit);
    /// The first column of the last row, if there is a row and that is not NULL.
    Result<std::optional<std::int64_t>> number(Sql sql, Parameters parameters = {});
    /// Stores all that `write` does, or none of it.
    Result<> transact(const std::function<Result<>()>& write);

    /// A commit that leaves so many pages in the write-ahead log also copies them to the file.
    void checkpoint_at(std::size_t pages);

    std::int64_t last_inserted() const;
    /// Whether the last INSERT, UPDATE or DELETE touched any row.
    bool has_changed_rows() const;

private:
    struct Close {
        void operator()(sqlite3* connection) const;
        void operator()(sqlite3_stmt* statement) const;
    };

    Result<sqlite3_stmt*> prepare(Sql sql);
    std::unexpected<Error> failure() const;

    std::string path_;
    std::unique_ptr<sqlite3, Close> connection_;
    std::unordered_map<const char*, std::unique_ptr<sqlite3_stmt, Close>> statements_;
};

}  // namespace berth
