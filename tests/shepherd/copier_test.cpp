/// With the real rsync.

#include "shepherd/transfer/copier.h"

#include <sys/mman.h>

#include <gmock/gmock.h>

#include "shepherd/transfer/rsync.h"
#include "support/scratch_folder.h"

namespace berth {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;

class Copying : public testing::Test, public ScratchFolder {
protected:
    Result<> copy(std::string_view source, std::string_view destination) {
        return make_copies(std::array{make_copy(source, destination, path()).value()}, {}, progress);
    }

    std::string read(const std::string& name) { return read_file(path() + "/" + name, 1 << 20).value(); }

    Fd progress{::memfd_create("progress", MFD_CLOEXEC)};
};

TEST_F(Copying, OddNamesAreJustNames) {
    for (const std::string name :
         {"--delete", "a b", "it's \"so\"", "$(touch x);*", "two\nlines", "./a:b", "caf\xe9"}) {
        write(name, name);
        ASSERT_TRUE(copy(name, "-to here/")) << name;
        EXPECT_EQ(read("-to here/" + name), name);
        EXPECT_EQ(read(name), name);
    }
}

TEST_F(Copying, AFolderIsAddedToWhatIsThereAndFoldersAreMade) {
    fs::create_directories(path() + "/from/sub");
    write("from/sub/new", std::string(100'000, 'x'));
    fs::create_symlink("/nowhere", path() + "/from/link");
    ASSERT_TRUE(copy("from/", "a/b/to"));
    EXPECT_GE(read_progress(progress).bytes, 100'000);
    write("a/b/to/own", "kept");
    ASSERT_TRUE(copy("from/", "a/b/to"));
    EXPECT_EQ(read("a/b/to/own"), "kept");
    EXPECT_EQ(fs::read_symlink(path() + "/a/b/to/link"), "/nowhere");
}

TEST_F(Copying, ADifferenceThatOnlyAChecksumShowsIsMended) {
    fs::last_write_time(write("copy", "rotten"), fs::last_write_time(write("original", "intact")));
    ASSERT_TRUE(copy("original", "copy"));
    EXPECT_EQ(read("copy"), "intact");
}

TEST_F(Copying, ALinkNeverReplacesAFileAndALinkedFolderStaysLinked) {
    for (const char* const folder : {"/project/elsewhere", "/run/results", "/run/.berth-partial"})
        fs::create_directories(path() + folder);
    fs::create_symlink(write("project/input", "data"), path() + "/run/input");
    fs::create_directory_symlink("elsewhere", path() + "/project/results");
    write("run/results/output", "answer");
    write("run/.berth-partial/left", "over");
    EXPECT_THAT(copy("run/", "project").error().message, HasSubstr("input is a link"));
    EXPECT_EQ(read("project/input"), "data");
    EXPECT_EQ(read("project/elsewhere/output"), "answer");

    ASSERT_TRUE(copy("run/", "backup"));
    fs::remove(path() + "/run/input");
    fs::create_symlink("newer", path() + "/run/input");
    ASSERT_TRUE(copy("run/", "backup"));
    EXPECT_EQ(fs::read_symlink(path() + "/backup/input"), "newer");
}

TEST_F(Copying, ALinkThatIsNamedIsFollowed) {
    fs::create_directories(path() + "/v2");
    fs::create_symlink(write("v2/genome", "ACGT"), path() + "/file");
    fs::create_directory_symlink("v2", path() + "/latest");
    ASSERT_TRUE(copy("file", "to/"));
    ASSERT_TRUE(copy("latest", "to"));
    fs::remove_all(path() + "/v2");
    EXPECT_EQ(read("to/file") + read("to/latest/genome"), "ACGTACGT");
    EXPECT_FALSE(copy("file", "other/"));
}

TEST_F(Copying, OneThatFailsDoesNotStopTheNext) {
    EXPECT_FALSE(
        make_copies(std::array{Copy{path() + "/final", path() + "/to/"}, Copy{write("log", "why"), path() + "/to/"}},
                    {}, progress));
    EXPECT_EQ(read("to/log"), "why");
}

TEST_F(Copying, AMissingFileFailsAtOnceAndIsNamed) {
    EXPECT_THAT(copy("no such", "to").error().message,
                AllOf(HasSubstr("/no such' to "), HasSubstr("No such file or directory")));
    EXPECT_EQ(read_progress(progress).failures, 0);
}

TEST(RsyncOutcome, OnlyWhatMayPassIsTriedAgain) {
    EXPECT_TRUE((RsyncOutcome{{255}, "ssh: connect to host far port 22: Connection refused"}.is_worth_retrying()));
    EXPECT_TRUE((RsyncOutcome{{.signal = 9}}.is_worth_retrying()));
    EXPECT_FALSE((RsyncOutcome{{255}, "me@far: Permission denied (publickey)."}.is_worth_retrying()));
    EXPECT_TRUE((RsyncOutcome{{12}, "bash: /etc/x: No such file or directory\nrsync: connection unexpectedly closed"}
                     .is_worth_retrying()));
    EXPECT_FALSE((RsyncOutcome{{11}}.is_worth_retrying()));
}

}  // namespace
}  // namespace berth
