#include "store/files.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/fd.h"

namespace berth {

Result<> rename_durably(const std::string& from, const std::string& to) {
    const Fd folder = BERTH_TRY(open_file(to.substr(0, to.rfind('/') + 1) + '.', O_RDONLY | O_DIRECTORY));
    if (std::rename(from.c_str(), to.c_str()) != 0 || ::fsync(folder.get()) != 0)
        return fail_errno("cannot make " + to);
    return {};
}

}  // namespace berth
