#include "shepherd/file_receiver.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <fstream>
#include <iterator>

#include <fmt/core.h>

#include "api/link.h"
#include "base/path.h"
#include "proto/tasks.pb.h"

namespace berth {
namespace {

void exchange(Link& link) {
    link.write();
    pollfd source = link.interest();
    ::poll(&source, 1, -1);
    link.read();
}

Result<proto::FilePart> next_part(Link& link) {
    proto::FilePart part;
    while (!link.receive(part)) {
        if (!link.is_connected()) return fail("sbcast has gone");
        exchange(link);
    }
    return part;
}

bool have_same_bytes(const std::string& one, const std::string& other) {
    std::ifstream first{one};
    std::ifstream second{other};
    using Bytes = std::istreambuf_iterator<char>;
    return first && second && std::equal(Bytes{first}, Bytes{}, Bytes{second}, Bytes{});
}

Result<> fill(const Fd& file, Link& link, const proto::FilePart::Header& header) {
    while (true) {
        const proto::FilePart part = BERTH_TRY(next_part(link));
        if (part.bytes().empty()) break;
        BERTH_TRY(write_all(file.get(), part.bytes()));
    }
    if (::fchmod(file.get(), header.mode() & 0777) != 0) return fail_errno("cannot set its mode");
    const std::array<timespec, 2> times{{{header.modified()}, {header.modified()}}};
    if (header.has_modified() && ::futimens(file.get(), times.data()) != 0) return fail_errno("cannot set its times");
    return {};
}

Result<> put_in_place(const std::string& draft, const std::string& path, bool overwrites) {
    if ((overwrites ? ::rename(draft.c_str(), path.c_str()) : ::link(draft.c_str(), path.c_str())) == 0) return {};
    const bool exists = errno == EEXIST;
    const auto failure = fail_errno("cannot make it");
    // Another of the job's nodes has this folder too, and was quicker.
    if (exists && have_same_bytes(draft, path)) return {};
    return failure;
}

Result<> receive(Link& link, const PatternValues& values) {
    const proto::FilePart::Header header = BERTH_TRY(next_part(link)).header();
    const std::string path = expand_file_pattern(header.path(), values);
    std::string draft = folder_of(path) + ".sbcast-XXXXXX";
    const Fd file{::mkostemp(draft.data(), O_CLOEXEC)};
    if (!file) return fail_errno(path);
    Result<> result = fill(file, link, header);
    if (result) result = put_in_place(draft, path, header.overwrite());
    ::unlink(draft.c_str());
    if (!result) return fail(fmt::format("{}: {}", path, result.error().message));
    return {};
}

}  // namespace

void receive_file(Fd socket, const PatternValues& values) {
    Link link;
    link.connect(std::move(socket));
    proto::FileResult result;
    if (const auto received = receive(link, values); !received) result.set_error(received.error().message);
    link.send(result);
    while (link.is_connected() && !link.is_delivered()) exchange(link);
}

}  // namespace berth
