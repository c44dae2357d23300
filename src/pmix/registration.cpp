#include "pmix/registration.h"

#include <pmix.h>
#include <unistd.h>

#include <cstdlib>

#include <fmt/format.h>

#include "base/text.h"

namespace berth {
namespace {

Result<> check(pmix_status_t status, std::string_view call) {
    if (status == PMIX_SUCCESS || status == PMIX_OPERATION_SUCCEEDED) return {};
    return fail(fmt::format("{}: {}", call, ::PMIx_Error_string(status)));
}

/// Keys and values, of which the library takes copies.
class Facts {
public:
    Facts() = default;
    Facts(const Facts&) = delete;
    ~Facts() {
        ::PMIx_Data_array_destruct(&array_);
        ::PMIx_Info_list_release(list_);
    }

    void add(const char* key, const void* value, pmix_data_type_t type) {
        ::PMIx_Info_list_add(list_, key, value, type);
    }
    void add(const char* key, const std::string& text) { add(key, text.c_str(), PMIX_STRING); }
    void add(const char* key, std::uint32_t number) { add(key, &number, PMIX_UINT32); }
    void add_rank(const char* key, pmix_rank_t rank) { add(key, &rank, PMIX_PROC_RANK); }
    void add_flag(const char* key, bool flag) { add(key, &flag, PMIX_BOOL); }

    /// Call it once, when all is added.
    const pmix_data_array_t& seal() {
        ::PMIx_Info_list_convert(list_, &array_);
        return array_;
    }

private:
    void* list_ = ::PMIx_Info_list_start();
    pmix_data_array_t array_{};
};

pmix_info_t* items_of(const pmix_data_array_t& array) { return static_cast<pmix_info_t*>(array.array); }

Result<> add_maps(Facts& facts, const Step& step) {
    std::vector<std::string> nodes;
    std::vector<std::string> ranks;
    for (const StepShare& share : step.shares) {
        nodes.push_back(share.node);
        ranks.push_back(share.ranks.to_list());
    }
    char* map = nullptr;
    BERTH_TRY(check(::PMIx_generate_regex(join(nodes, ",").c_str(), &map), "PMIx_generate_regex"));
    facts.add(PMIX_NODE_MAP, map, PMIX_REGEX);
    std::free(map);
    BERTH_TRY(check(::PMIx_generate_ppn(join(ranks, ";").c_str(), &map), "PMIx_generate_ppn"));
    facts.add(PMIX_PROC_MAP, map, PMIX_REGEX);
    std::free(map);
    return {};
}

void add_tasks(Facts& facts, const StepShare& share, std::uint32_t place) {
    std::uint16_t local = 0;
    for (const std::uint32_t rank : share.ranks.to_vector()) {
        Facts task;
        for (const char* const key : {PMIX_RANK, PMIX_GLOBAL_RANK, PMIX_APP_RANK}) task.add_rank(key, rank);
        for (const char* const key : {PMIX_LOCAL_RANK, PMIX_NODE_RANK}) task.add(key, &local, PMIX_UINT16);
        task.add(PMIX_APPNUM, 0U);
        task.add(PMIX_NODEID, place);
        task.add(PMIX_HOSTNAME, share.node);
        facts.add(PMIX_PROC_DATA, &task.seal(), PMIX_DATA_ARRAY);
        ++local;
    }
}

Result<> register_step(const proto::PmixSetup& setup, const Step& step) {
    const StepShare& here = step.shares.at(setup.place());
    Facts facts;
    facts.add(PMIX_JOBID, setup.name());
    for (const char* const key : {PMIX_UNIV_SIZE, PMIX_JOB_SIZE, PMIX_MAX_PROCS, PMIX_APP_SIZE})
        facts.add(key, step.tasks);
    facts.add(PMIX_JOB_NUM_APPS, 1U);
    facts.add(PMIX_NUM_NODES, step.held.nodes);
    facts.add_flag(PMIX_SPAWNED, false);
    BERTH_TRY(add_maps(facts, step));

    facts.add(PMIX_NODEID, setup.place());
    for (const char* const key : {PMIX_LOCAL_SIZE, PMIX_NODE_SIZE}) facts.add(key, here.ranks.size());
    facts.add(PMIX_LOCAL_PEERS, here.ranks.to_list());
    facts.add_rank(PMIX_LOCALLDR, here.ranks.front());
    for (const char* const key : {PMIX_TMPDIR, PMIX_NSDIR}) facts.add(key, setup.folder());
    facts.add_flag(PMIX_TDIR_RMCLEAN, true);
    for (std::uint32_t place = 0; place < step.shares.size(); ++place) add_tasks(facts, step.shares[place], place);

    const pmix_data_array_t& all = facts.seal();
    return check(::PMIx_server_register_nspace(proc_of(setup, 0).nspace, static_cast<int>(here.ranks.size()),
                                               items_of(all), all.size, nullptr, nullptr),
                 "PMIx_server_register_nspace");
}

Result<> register_task(const pmix_proc_t& proc, proto::PmixReady::Task& task) {
    BERTH_TRY(check(::PMIx_server_register_client(&proc, ::geteuid(), ::getegid(), nullptr, nullptr, nullptr),
                    "PMIx_server_register_client"));
    char** variables = nullptr;
    BERTH_TRY(check(::PMIx_server_setup_fork(&proc, &variables), "PMIx_server_setup_fork"));
    for (char** entry = variables; *entry != nullptr; ++entry) {
        task.add_variables(*entry);
        std::free(*entry);
    }
    std::free(static_cast<void*>(variables));
    return {};
}

}  // namespace

Result<proto::PmixReady> start_pmix(const proto::PmixSetup& setup, const Step& step, pmix_server_module_t& module) {
    for (const std::string& entry : setup.settings()) {
        const std::size_t equals = entry.find('=');
        ::setenv(entry.substr(0, equals).c_str(), entry.substr(equals + 1).c_str(), 1);
    }
    const StepShare& here = step.shares.at(setup.place());
    Facts options;
    for (const char* const key : {PMIX_SERVER_TMPDIR, PMIX_SYSTEM_TMPDIR}) options.add(key, setup.folder());
    options.add(PMIX_HOSTNAME, here.node);
    const pmix_data_array_t& all = options.seal();
    BERTH_TRY(check(::PMIx_server_init(&module, items_of(all), all.size), "PMIx_server_init"));
    BERTH_TRY(register_step(setup, step));
    proto::PmixReady ready;
    for (const std::uint32_t rank : here.ranks.to_vector())
        BERTH_TRY(register_task(proc_of(setup, rank), *ready.add_tasks()));
    return ready;
}

pmix_proc_t proc_of(const proto::PmixSetup& setup, std::uint32_t rank) {
    pmix_proc_t proc{.rank = rank};
    setup.name().copy(proc.nspace, PMIX_MAX_NSLEN);
    return proc;
}

}  // namespace berth
