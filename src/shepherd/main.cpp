/// berth-shepherd STATE_DIR SLOT. An agent starts it, with listening sockets as its standard input and output.

#include <unistd.h>

#include "base/text.h"
#include "shepherd/shepherd.h"

int main(int count, char** words) {
    using namespace berth;
    const auto slot = count == 3 ? parse_number<std::uint32_t>(words[2]) : std::nullopt;
    const Result<> result = slot ? run_shepherd(StateDir{words[1]}, Slot{*slot}, Fd{STDIN_FILENO}, Fd{STDOUT_FILENO})
                                 : fail("only Berth's agent starts this program");
    if (!result) std::ignore = write_all(STDERR_FILENO, "berth-shepherd: " + result.error().message + '\n');
    return result ? 0 : 1;
}
