#include "api/trust_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "base/fd.h"

namespace berth {

bool TrustFiles::is_member() const { return ::access(credentials().c_str(), F_OK) == 0; }
bool TrustFiles::is_first_host() const { return ::access(configuration().c_str(), F_OK) == 0; }

Result<> write_secret(const std::string& path, std::string_view bytes) {
    const std::string folder_path = path.substr(0, path.rfind('/'));
    ::mkdir(folder_path.c_str(), 0700);
    const Fd folder = BERTH_TRY(open_file(folder_path, O_RDONLY | O_DIRECTORY));
    const std::string draft = path + ".new";
    ::unlink(draft.c_str());
    const Fd file = BERTH_TRY(open_file(draft, O_WRONLY | O_CREAT | O_EXCL, 0600));
    if (!write_all(file.get(), bytes) || ::fsync(file.get()) != 0 || std::rename(draft.c_str(), path.c_str()) != 0 ||
        ::fsync(folder.get()) != 0) {
        return fail_errno("cannot write " + path);
    }
    return {};
}

}  // namespace berth
