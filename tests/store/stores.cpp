#include "store/stores.h"

#include <libpq-fe.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

#include <fmt/core.h>

#include "base/process.h"

namespace berth {
namespace {

class Server {
public:
    Server() {
        std::vector<std::string> words{BERTH_SOURCE_DIR "/tests/support/postgresql", folder_.path(), "--fsync=off",
                                       "--log_min_messages=panic"};
        ::posix_spawn(&process_, words.front().c_str(), nullptr, nullptr, pointers_to(words).data(), environ);
        while (PQping(url_of("postgres").c_str()) != PQPING_OK) {
            if (::waitpid(process_, nullptr, WNOHANG) != 0)
                throw std::runtime_error{"PostgreSQL does not start; scripts/test installs it"};
            std::this_thread::sleep_for(20ms);
        }
    }
    Server(const Server&) = delete;
    ~Server() {
        ::kill(process_, SIGQUIT);
        ::waitpid(process_, nullptr, 0);
    }

    std::string new_database() {
        const std::string name = fmt::format("test{}", ++databases_);
        PGconn* const connection = PQconnectdb(url_of("postgres").c_str());
        PQclear(PQexec(connection, ("CREATE DATABASE " + name).c_str()));
        PQfinish(connection);
        return url_of(name);
    }

private:
    std::string url_of(std::string_view database) const {
        return fmt::format("postgresql://berth@/{}?host={}", database, folder_.path());
    }

    ScratchFolder folder_{"/tmp"};  // Where the server's user can reach it.
    pid_t process_ = 0;
    int databases_ = 0;
};

}  // namespace

std::string script_in(Store& store, std::uint32_t id) {
    proto::Payload payload;
    must(store.read_payloads({{{JobId{id}, &payload}}}));
    return payload.script();
}

std::string new_database() {
    static Server server;
    return server.new_database();
}

}  // namespace berth
