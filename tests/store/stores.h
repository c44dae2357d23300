/// Empty stores of both kinds, and jobs to put in them.
#pragma once

#include <gmock/gmock.h>

#include "api/convert.h"
#include "store/archive.h"
#include "store/store.h"
#include "support/scratch_folder.h"

namespace berth {

inline constexpr Time noon{1'900'000'000s};

inline Job waiting(std::uint32_t id) {
    return {.id = JobId{id}, .spec = pack(JobSpec{}), .files = pack(JobFiles{}), .submitted = noon};
}

inline Job ended(Job job, Time time = noon) {
    job.state = JobState::Completed;
    job.ending = Ending{time};
    return job;
}

inline Changes submission_of(std::uint32_t id, const std::string& script = "#!/bin/sh") {
    return {.submissions = {{Receipt{JobId{id}}, Payload{script, "A=b"}}}, .jobs = {waiting(id)}};
}

std::string script_in(Store& store, std::uint32_t id);

/// The message and the hint.
template <class T>
std::string error_of(const Result<T>& result) {
    return result ? "no error" : result.error().message + '\n' + result.error().hint;
}

template <class T>
T must(Result<T> result) {
    if (!result) throw std::runtime_error{error_of(result)};
    if constexpr (!std::is_void_v<T>) return std::move(*result);
}

/// On a server that lasts as long as the tests.
std::string new_database();

enum class Engine : std::uint8_t { Sqlite, Postgresql };

class OnEachEngine : public testing::TestWithParam<Engine> {
protected:
    static StoreAddress address_in(const ScratchFolder& place, Engine engine = GetParam()) {
        return StoreAddress::in(place.path(), engine == Engine::Postgresql ? new_database() : "");
    }

    ScratchFolder folder;
    const StoreAddress address = address_in(folder);
};

#define BERTH_ON_EACH_ENGINE(Suite)                                                        \
    INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(Engine::Sqlite, Engine::Postgresql), \
                             [](const auto& each) { return each.param == Engine::Sqlite ? "Sqlite" : "Postgresql"; })

}  // namespace berth
