/// Empty stores of both kinds, and jobs to put in them.
#pragma once

#include <gmock/gmock.h>

#include "api/convert.h"
#include "store/archive.h"
#include "store/store.h"
#include "support/results.h"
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

/// On a server that lasts as long as the tests.
std::string new_database();

enum class Engine : std::uint8_t { Sqlite, Postgresql };

class OnEachEngine : public testing::TestWithParam<Engine> {
protected:
    ScratchFolder folder;
    const StoreAddress address =
        StoreAddress::in(folder.path(), GetParam() == Engine::Postgresql ? new_database() : "");
};

#define BERTH_ON_EACH_ENGINE(Suite)                                                        \
    INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(Engine::Sqlite, Engine::Postgresql), \
                             [](const auto& each) { return each.param == Engine::Sqlite ? "Sqlite" : "Postgresql"; })

}  // namespace berth
