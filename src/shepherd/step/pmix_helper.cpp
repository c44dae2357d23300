#include "shepherd/step/pmix_helper.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include <fmt/core.h>

#include "api/convert.h"
#include "base/process.h"
#include "base/text.h"
#include "proto/pmix.pb.h"
#include "shepherd/moment.h"
#include "shepherd/notices.h"

namespace berth {

PmixHelper::~PmixHelper() {
    std::error_code ignored;
    if (!folder_.empty()) std::filesystem::remove_all(folder_, ignored);
}

Result<> PmixHelper::start() {
    // Not TMPDIR, which may be on a shared file system or be too long for a socket's name.
    std::string folder = "/tmp/berth-pmix-XXXXXX";
    if (::mkdtemp(folder.data()) == nullptr) return fail_errno("cannot make a folder in /tmp for PMIx");
    folder_ = folder;

    const Fd errors = BERTH_TRY(memory_file("errors"));
    auto [own, helpers] = BERTH_TRY(make_socket_pair(SOCK_STREAM));
    link_.connect(std::move(own));
    pid_ = BERTH_TRY(spawn({"berth-pmix"}, {Fd{std::move(helpers)}.get(), errors.get(), errors.get()}));

    proto::ToPmix order;
    proto::PmixSetup& setup = *order.mutable_setup();
    const Job& job = part_.assignment.job;
    setup.set_name(fmt::format("berth.{}.{}.{}", job.id, job.restarts, part_.step.id));
    encode(part_.step, *setup.mutable_step());
    setup.set_place(part_.place);
    setup.set_folder(folder_);
    for (std::string& entry : part_.variables.entries()) {
        if (entry.starts_with("PMIX_MCA_")) setup.add_settings(std::move(entry));
    }
    link_.send(order);
    while (variables_.empty() && link_.is_connected()) {
        link_.write();
        pollfd source = interest();
        ::poll(&source, 1, -1);
        serve();
    }
    if (!variables_.empty()) return {};
    return fail(fmt::format("the PMIx server did not start: {}", trim(read_start(errors.get(), 1 << 20))));
}

void PmixHelper::serve() {
    link_.read();
    for (proto::FromPmix heard; link_.receive(heard);) {
        for (const proto::PmixReady::Task& task : heard.ready().tasks())
            variables_.emplace_back(task.variables().begin(), task.variables().end());
        proto::FromTasks message;
        if (heard.has_post()) *message.mutable_post() = std::move(*heard.mutable_post());
        if (heard.has_abort()) {
            streams_.complain(error_line(part_.share().node, heard.abort()));
            message.set_abort(true);
        }
        if (!heard.has_ready()) srun_.send(message);
    }
    link_.write();
}

void PmixHelper::deliver(const proto::Post& post) {
    proto::ToPmix order;
    *order.mutable_post() = post;
    link_.send(order);
}

void PmixHelper::note_exit(TaskName name) {
    proto::ToPmix order;
    order.set_exited(name.rank);
    link_.send(order);
}

void PmixHelper::finish() {
    proto::ToPmix order;
    order.set_finish(true);
    link_.send(order);
    const Moment deadline = Clock::now() + 2s;
    while (link_.is_connected() && !has_come(deadline)) {
        pollfd source = interest();
        ::poll(&source, 1, milliseconds_until(deadline));
        serve();
    }
}

}  // namespace berth
