/// berth-pmix. A step's runner starts it, with a socket as its standard input. It is a program of its
/// own so that no other job pays for loading the library.

#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "pmix/server.h"

int main() {
    using namespace berth;
    std::signal(SIGPIPE, SIG_IGN);
    struct stat input{};
    const bool has_socket = ::fstat(STDIN_FILENO, &input) == 0 && S_ISSOCK(input.st_mode);
    const Result<> result =
        has_socket ? serve_pmix(Fd{STDIN_FILENO}) : fail("only `srun --mpi=pmix` starts this program");
    if (!result) std::ignore = write_all(STDERR_FILENO, "berth-pmix: " + result.error().message + '\n');
    return result ? 0 : 1;
}
