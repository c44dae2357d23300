#include "store/database.h"

#include <fmt/core.h>

namespace berth {

std::unexpected<Error> damage(std::string_view what) {
    return fail(fmt::format("the store is damaged: {}", what),
                "it is left as it is; `berth restore FILE` sets it aside and puts a backup in its place");
}

Result<> Row::parse(int column, Message& message) const {
    if (parse_message(bytes(column), message)) return {};
    return damage("a record cannot be read");
}

Result<> Database::each(Sql sql, Parameters parameters, Visitor visit) {
    BERTH_TRY(send(sql, parameters, std::move(visit)));
    return flush();
}

Result<std::optional<std::int64_t>> Database::number(Sql sql, Parameters parameters) {
    std::optional<std::int64_t> value;
    BERTH_TRY(each(sql, parameters, [&](const Row& row) -> Result<> {
        if (!row.is_null(0)) value = row.number(0);
        return {};
    }));
    return value;
}

Result<> Database::enclose(Access access, const Work& work) {
    Result<> result = begin(access);
    if (result) result = work();
    if (result) result = commit();
    if (!result) roll_back();
    return result;
}

}  // namespace berth
