/// One connection to the store's database, for one thread at a time.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "api/framing.h"
#include "base/result.h"
#include "base/time.h"

namespace berth {

/// A statement's text. Only a literal makes one, so a value can reach SQL only as a parameter. It is in
/// SQLite's dialect, as far as postgresql.cpp can translate that.
struct Sql {
    consteval Sql(const char* literal) : text{literal} {}
    const char* text;
};

/// NULL, a number, or bytes that outlive the call which they are given to.
struct Parameter {
    Parameter() = default;
    Parameter(std::integral auto number) : value{static_cast<std::int64_t>(number)} {}
    template <class Enum>
        requires std::is_enum_v<Enum>
    Parameter(Enum number) : Parameter{std::to_underlying(number)} {}
    Parameter(Time time) : Parameter{time.time_since_epoch().count()} {}
    Parameter(const std::string& bytes) : value{bytes} {}
    Parameter(std::string_view bytes) : value{bytes} {}

    std::variant<std::monostate, std::int64_t, std::string_view> value;
};

using Parameters = std::initializer_list<Parameter>;

class Row {
public:
    virtual int size() const = 0;
    virtual Parameter value(int column) const = 0;

    bool is_null(int column) const { return std::holds_alternative<std::monostate>(value(column).value); }
    template <class Number = std::int64_t>
    Number number(int column) const {
        return static_cast<Number>(value_or<std::int64_t>(column));
    }
    std::string_view bytes(int column) const { return value_or<std::string_view>(column); }
    Result<> parse(int column, Message& message) const;

protected:
    ~Row() = default;

private:
    template <class T>
    T value_or(int column) const {
        const Parameter cell = value(column);
        const T* const held = std::get_if<T>(&cell.value);
        return held == nullptr ? T{} : *held;
    }
};

std::unexpected<Error> damage(std::string_view what);

class Database {
public:
    /// It runs no statement on the same connection.
    using Visitor = std::function<Result<>(const Row&)>;
    using Work = std::function<Result<>()>;

    virtual ~Database() = default;

    /// Statements that are sent may share one trip to the server. So rows may be visited, `has_changed` set and
    /// a failure told as late as the next `flush`, and never after a failure.
    virtual Result<> send(Sql sql, std::span<const Parameter> parameters, Visitor visit, bool* has_changed) = 0;
    Result<> send(Sql sql, Parameters parameters = {}, Visitor visit = {}) {
        return send(sql, parameters, std::move(visit), nullptr);
    }
    virtual Result<> flush() = 0;

    /// These two flush.
    Result<> each(Sql sql, Parameters parameters, Visitor visit);
    /// The first column of the last row, if there is a row and that is not NULL.
    Result<std::optional<std::int64_t>> number(Sql sql, Parameters parameters = {});

    /// Stores all that `write` sends, or none of it.
    Result<> transact(const Work& write) { return enclose(Access::Write, write); }
    /// All that `read` sees is of one moment.
    Result<> inspect(const Work& read) { return enclose(Access::Read, read); }

    /// For messages. It holds no secret.
    virtual const std::string& name() const = 0;
    /// Zero while there are no tables. In a transaction, no other connection changes it until the end.
    virtual Result<std::int64_t> format() = 0;
    /// In a transaction: runs the statements that lead to a format.
    virtual Result<> migrate(std::span<const Sql> statements, std::int64_t format) = 0;

    /// What the store's one writer tells of its work, for the database to tune itself.
    virtual Result<> take_up_writing() { return {}; }
    virtual void expect_rows(std::size_t /*count*/) {}
    virtual Result<> rest() { return {}; }
    /// Has the next commits reuse the room of its log, where they would have made it longer.
    virtual Result<> recycle_log() { return {}; }

protected:
    enum class Access : std::uint8_t { Read, Write };

    virtual Result<> begin(Access access) = 0;
    virtual Result<> commit() = 0;
    virtual void roll_back() = 0;

private:
    Result<> enclose(Access access, const Work& work);
};

}  // namespace berth
