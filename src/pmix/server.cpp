#include "pmix/server.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include <array>
#include <memory>
#include <mutex>

#include <fmt/core.h>

#include "api/convert.h"
#include "api/link.h"
#include "pmix/exchange.h"
#include "pmix/registration.h"

namespace berth {
namespace {

/// All of its state belongs to the main thread. The library's thread only leaves it errands.
class Server {
public:
    using Errand = std::function<void(Server&)>;

    /// The library's calls carry nothing of ours to find the server by.
    static Server& only() {
        static Server server;
        return server;
    }

    static pmix_status_t later(Errand errand) {
        Server& server = only();
        const std::scoped_lock lock{server.mutex_};
        server.errands_.push_back(std::move(errand));
        ::eventfd_write(server.bell_.get(), 1);
        return PMIX_SUCCESS;
    }

    Result<> run(Fd socket, pmix_server_module_t& module) {
        runner_.connect(std::move(socket));
        while (runner_.is_connected() && !(is_finishing_ && runner_.is_delivered())) {
            std::array<pollfd, 2> sources{runner_.interest(), {bell_.get(), POLLIN}};
            ::poll(sources.data(), sources.size(), -1);
            runner_.read();
            // Between these two, since what a task did came before its exit.
            for (const Errand& errand : take_errands()) errand(*this);
            for (proto::ToPmix order; runner_.receive(order);) BERTH_TRY(obey(order, module));
            runner_.write();
        }
        // It removes the files that the tasks have asked it to, such as their shared memory.
        if (exchange_) ::PMIx_server_finalize();
        return {};
    }

    void note_connected(std::uint32_t rank) { last_words_.emplace(rank, "exited without finalising MPI"); }
    void note_finalized(std::uint32_t rank) { last_words_.erase(rank); }
    /// The task exits with `status` once it is answered, and the step ends only then, so that srun has that status.
    void note_abort(std::uint32_t rank, int status) {
        last_words_[rank] = fmt::format("aborted with status {}", status);
    }

    void fence(const std::vector<pmix_proc_t>& procs, std::string data, Exchange::Reply reply) {
        IndexSet ranks;
        for (const pmix_proc_t& proc : procs) {
            if (proc.rank == PMIX_RANK_WILDCARD && proc.nspace == setup_.name()) {
                ranks = IndexSet{{0, tasks_ - 1}};
            } else if (is_ours(proc)) {
                ranks.insert(proc.rank);
            } else {
                return reply(PMIX_ERR_NOT_SUPPORTED, "");
            }
        }
        exchange_->fence(ranks, std::move(data), std::move(reply));
    }

    void fetch(const pmix_proc_t& proc, Exchange::Reply reply) {
        is_ours(proc) ? exchange_->fetch(proc.rank, std::move(reply)) : reply(PMIX_ERR_NOT_FOUND, "");
    }

private:
    bool is_ours(const pmix_proc_t& proc) const { return proc.nspace == setup_.name() && proc.rank < tasks_; }

    std::vector<Errand> take_errands() {
        const std::scoped_lock lock{mutex_};
        eventfd_t rung = 0;
        ::eventfd_read(bell_.get(), &rung);
        return std::exchange(errands_, {});
    }

    Result<> obey(const proto::ToPmix& order, pmix_server_module_t& module) {
        if (order.has_setup()) return set_up(order.setup(), module);
        if (order.has_post()) exchange_->take(order.post());
        is_finishing_ = is_finishing_ || order.has_finish();
        // The others would wait for it for ever.
        if (const auto words = last_words_.find(order.exited()); order.has_exited() && words != last_words_.end()) {
            proto::FromPmix message;
            message.set_abort(fmt::format("task {} {}", words->first, words->second));
            if (tasks_ > 1 && !std::exchange(has_aborted_, true)) runner_.send(message);
        }
        return {};
    }

    Result<> set_up(const proto::PmixSetup& setup, pmix_server_module_t& module) {
        setup_ = setup;
        const Step step = decoded<Step>(setup.step());
        tasks_ = step.tasks;
        proto::FromPmix message;
        *message.mutable_ready() = BERTH_TRY(start_pmix(setup, step, module));
        runner_.send(message);

        std::vector<IndexSet> layout;
        layout.reserve(step.shares.size());
        for (const StepShare& share : step.shares) layout.push_back(share.ranks);
        exchange_.emplace(
            std::move(layout), setup.place(), [this](const proto::Post& post) { send(post); },
            [this](std::uint32_t rank, Exchange::Reply reply) { look_up(rank, std::move(reply)); });
        return {};
    }

    void send(const proto::Post& post) {
        proto::FromPmix message;
        *message.mutable_post() = post;
        runner_.send(message);
    }

    void look_up(std::uint32_t rank, Exchange::Reply reply) const {
        const auto found = [](pmix_status_t status, char* data, std::size_t size, void* waiting) {
            const std::unique_ptr<Exchange::Reply> owned{static_cast<Exchange::Reply*>(waiting)};
            later(
                [status, bytes = std::string{data, data + size}, answer = *owned](Server&) { answer(status, bytes); });
        };
        const pmix_proc_t proc = proc_of(setup_, rank);
        auto* const waiting = new Exchange::Reply{std::move(reply)};
        if (const auto status = ::PMIx_server_dmodex_request(&proc, found, waiting); status != PMIX_SUCCESS)
            found(status, nullptr, 0, waiting);
    }

    std::mutex mutex_;
    std::vector<Errand> errands_;
    Fd bell_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};

    Link runner_;
    proto::PmixSetup setup_;
    std::uint32_t tasks_ = 0;
    std::optional<Exchange> exchange_;
    std::map<std::uint32_t, std::string> last_words_;  // For each rank whose exit would now be too early.
    bool has_aborted_ = false;
    bool is_finishing_ = false;
};

/// The library reads the data in its own time, and then has it freed.
Exchange::Reply reply_through(pmix_modex_cbfunc_t callback, void* waiting) {
    return [=](int status, std::string data) {
        auto* const kept = new std::string{std::move(data)};
        callback(
            status, kept->empty() ? nullptr : kept->data(), kept->size(), waiting,
            [](void* done) { delete static_cast<std::string*>(done); }, kept);
    };
}

pmix_server_module_t callbacks() {
    pmix_server_module_t module{};
    module.client_connected = [](const pmix_proc_t* proc, void*, pmix_op_cbfunc_t, void*) {
        Server::later([rank = proc->rank](Server& server) { server.note_connected(rank); });
        return PMIX_OPERATION_SUCCEEDED;
    };
    module.client_finalized = [](const pmix_proc_t* proc, void*, pmix_op_cbfunc_t, void*) {
        Server::later([rank = proc->rank](Server& server) { server.note_finalized(rank); });
        return PMIX_OPERATION_SUCCEEDED;
    };
    module.abort = [](const pmix_proc_t* proc, void*, int status, const char*, pmix_proc_t*, std::size_t,
                      pmix_op_cbfunc_t callback, void* waiting) {
        return Server::later([=, rank = proc->rank](Server& server) {
            server.note_abort(rank, status);
            callback(PMIX_SUCCESS, waiting);
        });
    };
    module.fence_nb = [](const pmix_proc_t* procs, std::size_t count, const pmix_info_t*, std::size_t, char* data,
                         std::size_t size, pmix_modex_cbfunc_t callback, void* waiting) {
        return Server::later([=, all = std::vector(procs, procs + count), bytes = std::string{data, data + size}](
                                 Server& server) { server.fence(all, bytes, reply_through(callback, waiting)); });
    };
    module.direct_modex = [](const pmix_proc_t* proc, const pmix_info_t*, std::size_t, pmix_modex_cbfunc_t callback,
                             void* waiting) {
        return Server::later(
            [=, whose = *proc](Server& server) { server.fetch(whose, reply_through(callback, waiting)); });
    };
    // The library sees to requests to clean up files by itself, but only if this is set.
    module.job_control = [](const pmix_proc_t*, const pmix_proc_t*, std::size_t, const pmix_info_t*, std::size_t,
                            pmix_info_cbfunc_t, void*) { return PMIX_ERR_NOT_SUPPORTED; };
    return module;
}

}  // namespace

Result<> serve_pmix(Fd socket) {
    pmix_server_module_t module = callbacks();
    return Server::only().run(std::move(socket), module);
}

}  // namespace berth
