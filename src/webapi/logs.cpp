/// A job's output, read with its owner's rights.

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bit>

#include "base/text.h"
#include "webapi/job_view.h"
#include "webapi/routes.h"

namespace berth::webapi {
namespace {

constexpr std::int64_t most_bytes = 256 << 10;

struct Part {
    std::string text;
    std::int64_t offset = 0;
    std::int64_t size = 0;
};

/// A character that is cut short at the end waits for the next part.
void drop_cut_character(std::string& text) {
    for (std::size_t tail = 1; tail <= std::min<std::size_t>(3, text.size()); ++tail) {
        const char byte = text[text.size() - tail];
        if (continues_a_character(byte)) continue;
        if (std::cmp_greater(std::countl_one(static_cast<unsigned char>(byte)), tail)) text.resize(text.size() - tail);
        return;
    }
}

/// A negative offset asks for the end. Nothing if there is no file yet.
Verdict<std::optional<Part>> read_part(const std::string& path, std::int64_t offset) {
    const Result<Fd> file = open_file(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
    struct stat status{};
    if (!file && ::stat(path.c_str(), &status) != 0 && errno == ENOENT) return std::nullopt;
    if (!file) return refuse(Denial::Failed, file.error().message);
    if (::fstat(file->get(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;

    Part part{std::string(most_bytes, '\0'), offset > status.st_size ? 0 : offset, status.st_size};
    if (offset < 0) part.offset = std::max<std::int64_t>(0, part.size - most_bytes);
    part.text.resize(std::max<ssize_t>(0, ::pread(file->get(), part.text.data(), part.text.size(), part.offset)));
    if (const std::size_t cut_line = part.text.find('\n') + 1; offset < 0 && part.offset > 0) {
        part.text.erase(0, cut_line);
        part.offset += static_cast<std::int64_t>(cut_line);
    }
    drop_cut_character(part.text);
    return part;
}

}  // namespace

Verdict<Json> get_log(Call& call) {
    const Job job = BERTH_TRY(find_own_job(call));
    if (job.request().kind != JobKind::Batch) return refuse(Denial::Failed, "Only a batch job has a log");
    const std::string path =
        stream_path(job, BERTH_TRY(call.choice("stream", "output|error")) == "error" ? Stream::Error : Stream::Output);
    const std::int64_t offset = BERTH_TRY(call.number("offset", -1, std::numeric_limits<std::int64_t>::max()));
    // What is there before the job starts is an earlier job's.
    const std::optional<Part> found = job.run ? BERTH_TRY(read_part(path, offset)) : std::nullopt;
    const Part part = found.value_or(Part{});
    return Json{{"path", path},
                {"exists", found.has_value()},
                {"text", part.text},
                {"offset", part.offset},
                {"next", part.offset + std::ssize(part.text)},
                {"size", part.size}};
}

std::string last_words(const Job& job) {
    if (!job.ending->explanation.empty()) return job.ending->explanation;
    const Part part = read_part(stream_path(job, Stream::Error), -1).value_or(std::nullopt).value_or(Part{});
    const std::string_view text = trim(part.text);
    return std::string{text.substr(text.rfind('\n') + 1, 1000)};
}

}  // namespace berth::webapi
