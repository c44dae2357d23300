#include "api/trust_files.h"

#include <sys/stat.h>

#include "base/fd.h"

namespace berth {

bool TrustFiles::is_member() const { return file_exists(credentials()); }
bool TrustFiles::has_controller() const { return file_exists(configuration()); }

Result<> write_secret(const std::string& path, std::string_view bytes) {
    ::mkdir(path.substr(0, path.rfind('/')).c_str(), 0700);
    return replace_file(path, bytes, 0600);
}

}  // namespace berth
