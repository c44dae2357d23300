#include "agent/foreman.h"

#include <gmock/gmock.h>

#include "model/job_state.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

proto::ToAgent launch(std::uint32_t job, const char* script = "#!/bin/sh") {
    proto::ToAgent message;
    message.mutable_launch()->mutable_control()->mutable_attempt()->set_job(job);
    message.mutable_launch()->set_runs_script(true);
    if (script != nullptr) message.mutable_launch()->mutable_payload()->set_script(script);
    return message;
}

proto::ToAgent stop(std::uint32_t job) {
    proto::ToAgent message;
    message.mutable_control()->mutable_attempt()->set_job(job);
    message.mutable_control()->set_stop(std::to_underlying(JobState::Cancelled));
    return message;
}

proto::ToAgent forget(std::uint32_t job) {
    proto::ToAgent message;
    message.mutable_forget()->set_job(job);
    return message;
}

proto::Marker running(std::uint32_t job) {
    proto::Marker marker;
    marker.mutable_attempt()->set_job(job);
    return marker;
}

proto::Marker ended(std::uint32_t job, std::uint32_t exit_code = 0) {
    proto::Marker marker = running(job);
    marker.mutable_ending()->mutable_exit()->set_code(exit_code);
    return marker;
}

Slot start(Foreman& foreman, std::uint32_t job) {
    foreman.controller_spoke(launch(job));
    return foreman.take_orders().to_shepherds.at(0).first;
}

TEST(Foreman, ALaunchThatIsSentAgainStartsNothing) {
    Foreman foreman{1, {}};
    const Slot slot = start(foreman, 7);
    foreman.controller_spoke(launch(7));
    foreman.shepherd_spoke(slot, ended(7));
    foreman.controller_spoke(launch(7));

    EXPECT_THAT(foreman.take_orders().to_shepherds, IsEmpty());
}

TEST(Foreman, NoControllerIsObeyedAfterOneOfALaterEpoch) {
    Foreman foreman{1, {}, Epoch{5}};
    proto::Welcome welcome;
    welcome.set_epoch(7);
    EXPECT_TRUE(foreman.vet_controller(welcome));
    EXPECT_EQ(foreman.take_orders().epoch, Epoch{7});
    EXPECT_TRUE(foreman.vet_controller(welcome));

    welcome.set_epoch(6);
    EXPECT_FALSE(foreman.vet_controller(welcome));
    EXPECT_EQ(foreman.take_orders().epoch, std::nullopt);
}

TEST(Foreman, ALaterControllerIsObeyedUnlessItSaysThatItCannotBe) {
    Foreman foreman{1, {}};
    proto::Welcome welcome;
    welcome.set_protocol(protocol_version + 1);
    EXPECT_TRUE(foreman.vet_controller(welcome));
    welcome.set_oldest_protocol(protocol_version + 1);
    EXPECT_FALSE(foreman.vet_controller(welcome));
}

TEST(Foreman, AShepherdIsUsedAgainOnlyOnceItsResultIsStored) {
    Foreman foreman{1, {}};
    const Slot slot = start(foreman, 1);
    foreman.shepherd_spoke(slot, ended(1));
    EXPECT_NE(start(foreman, 2), slot);

    foreman.controller_spoke(forget(1));
    EXPECT_EQ(start(foreman, 3), slot);
}

TEST(Foreman, ALaunchWithoutAPayloadTakesTheLast) {
    Foreman foreman{1, {}};
    foreman.controller_spoke(launch(1, "first"));
    foreman.controller_spoke(launch(2, nullptr));

    EXPECT_EQ(foreman.take_orders().to_shepherds.at(1).second.launch().payload().script(), "first");
}

TEST(Foreman, ANewControllerIsToldOfEachEndUntilItStoresIt) {
    Foreman foreman{1, {}};
    foreman.shepherd_spoke(start(foreman, 1), ended(1, 7));
    foreman.take_orders();
    foreman.greet_controller({});
    const Orders orders = foreman.take_orders();
    EXPECT_EQ(orders.to_controller.at(0).hello().attempts_size(), 1);
    EXPECT_EQ(orders.to_controller.at(1).ended().ending().exit().code(), 7);

    foreman.controller_spoke(forget(1));
    foreman.greet_controller({});
    EXPECT_EQ(foreman.take_orders().to_controller.size(), 1);
}

TEST(Foreman, TakesOverAnEarlierAgentsSpool) {
    const std::array found{Slot{1}, Slot{2}, Slot{3}, Slot{4}};
    Foreman foreman{1, found};
    foreman.shepherd_spoke(Slot{1}, running(11));
    foreman.shepherd_gone({}, Slot{2}, ended(12, 7));
    foreman.shepherd_gone({}, Slot{3}, running(13));
    EXPECT_FALSE(foreman.knows_all());
    foreman.shepherd_gone({}, Slot{4}, {});
    EXPECT_TRUE(foreman.knows_all());
    EXPECT_THAT(foreman.take_orders().dismissals, ElementsAre(Slot{4}));

    foreman.greet_controller({});
    const Orders orders = foreman.take_orders();
    EXPECT_EQ(orders.to_controller.at(0).hello().attempts_size(), 3);
    EXPECT_EQ(orders.to_controller.at(1).ended().ending().exit().code(), 7);
    EXPECT_THAT(orders.to_controller.at(2).ended().ending().explanation(), testing::HasSubstr("died"));
    EXPECT_EQ(start(foreman, 14), Slot{5});
}

TEST(Foreman, AnEarlierJobsResultIsNotTakenForTheNextOnes) {
    Foreman foreman{1, {}};
    const Slot slot = start(foreman, 1);
    foreman.shepherd_spoke(slot, ended(1));
    foreman.controller_spoke(forget(1));
    ASSERT_EQ(start(foreman, 2), slot);
    foreman.shepherd_gone({}, slot, ended(1));

    const proto::Ended end = foreman.take_orders().to_controller.at(0).ended();
    EXPECT_EQ(end.attempt().job(), 2);
    EXPECT_EQ(end.ending().outcome(), std::to_underlying(JobState::Failed));
}

TEST(Foreman, JobsWaitOutAShortageOfShepherds) {
    Foreman foreman{1, {}};
    const Slot only = start(foreman, 1);
    foreman.controller_spoke(launch(2));
    const Orders second = foreman.take_orders();
    foreman.hire_failed(second.hires.at(0), second);
    foreman.controller_spoke(launch(3));
    foreman.controller_spoke(launch(4));
    foreman.controller_spoke(stop(3));
    const Orders orders = foreman.take_orders();
    EXPECT_THAT(orders.hires, IsEmpty());
    EXPECT_EQ(orders.to_controller.at(0).ended().attempt().job(), 3);

    foreman.shepherd_spoke(only, ended(1));
    foreman.controller_spoke(forget(1));
    EXPECT_EQ(foreman.take_orders().to_shepherds.at(0).second.launch().control().attempt().job(), 2);
    foreman.hire_again();
    EXPECT_EQ(foreman.take_orders().to_shepherds.at(0).second.launch().control().attempt().job(), 4);
}

TEST(Foreman, AJobThatWasStoppedWhileItsHireFailedNeverStarts) {
    Foreman foreman{1, {}};
    foreman.controller_spoke(launch(1));
    foreman.controller_spoke(stop(1));
    const Orders first = foreman.take_orders();
    foreman.hire_failed(first.hires.at(0), first);
    foreman.hire_again();

    const Orders orders = foreman.take_orders();
    EXPECT_THAT(orders.to_shepherds, IsEmpty());
    EXPECT_EQ(orders.to_controller.at(0).ended().attempt().job(), 1);
}

TEST(Foreman, ADeadShepherdMayBeBlamedOnTheNode) {
    Foreman foreman{1, {}};
    foreman.shepherd_gone({}, start(foreman, 1), running(1), Blame::Node);

    EXPECT_EQ(foreman.take_orders().to_controller.at(0).ended().ending().outcome(),
              std::to_underlying(JobState::NodeFail));
}

TEST(Foreman, LetsTheShepherdsOfABurstGo) {
    Foreman foreman{1, {}};
    for (std::uint32_t job = 1; job <= 10; ++job) foreman.shepherd_spoke(start(foreman, job), ended(job));
    for (std::uint32_t job = 1; job <= 10; ++job) foreman.controller_spoke(forget(job));
    foreman.keep_spares();

    EXPECT_EQ(foreman.take_orders().dismissals.size(), 8);
}

}  // namespace
}  // namespace berth
