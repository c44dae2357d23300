#include "sim/trace_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <zlib.h>

#include <memory>

#include <fmt/core.h>

#include "base/fd.h"
#include "sim/sacct.h"
#include "sim/swf.h"
#include "syntax/pasted_text.h"

namespace berth::sim {
namespace {

constexpr unsigned chunk_bytes = 1 << 18;
/// Tens of millions of jobs. Without a limit, a small gzip file could take all memory.
constexpr std::size_t max_trace_gibibytes = 4;

Result<> check_size(std::size_t bytes, const std::string& name) {
    if (bytes <= max_trace_gibibytes << 30) return {};
    return fail(fmt::format("{} holds more than {} GiB", name, max_trace_gibibytes), "replay a shorter time");
}

Result<std::string> inflate_all(Fd source, const std::string& name) {
    if (struct stat status{}; ::fstat(source.get(), &status) == 0) BERTH_TRY(check_size(status.st_size, name));
    const std::unique_ptr<gzFile_s, int (*)(gzFile)> file{::gzdopen(source.release(), "rb"), ::gzclose};
    if (!file) return fail_errno(name);
    std::string text;
    std::string chunk(chunk_bytes, '\0');
    for (int count = 0; (count = ::gzread(file.get(), chunk.data(), chunk_bytes)) > 0;) {
        BERTH_TRY(check_size(text.size() + count, name));
        text.append(chunk, 0, count);
    }
    int status = Z_OK;
    ::gzerror(file.get(), &status);
    if (status == Z_ERRNO) return fail_errno(name);
    if (status != Z_OK)
        return fail(fmt::format("{}: the gzip data is {}", name, status == Z_BUF_ERROR ? "cut short" : "damaged"));
    return text;
}

}  // namespace

Result<Trace> read_trace(const std::string& path) {
    const std::string name = path == "-" ? "standard input" : path;
    Fd source = path == "-" ? Fd{0} : BERTH_TRY(open_file(path, O_RDONLY));
    return parse_trace(BERTH_TRY(inflate_all(std::move(source), name)), name);
}

Result<Trace> parse_trace(std::string text, const std::string& name) {
    const Result<std::string> clean = to_unix_text(std::move(text));
    if (!clean) return fail(fmt::format("{}: {}", name, clean.error().message), clean.error().hint);
    return looks_like_sacct(*clean) ? parse_sacct(*clean, name) : parse_swf(*clean, name);
}

}  // namespace berth::sim
