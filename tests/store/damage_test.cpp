/// A store's file that is damaged is reported, and left just as it was found.

#include <fstream>

#include "store/sqlite.h"
#include "store/stores.h"

namespace berth {
namespace {

using testing::HasSubstr;

class DamagedFile : public testing::Test {
protected:
    void fill() const {
        Store store = must(Store::open(address));
        for (std::uint32_t id = 1; id <= 50; ++id)
            must(store.commit(noon, submission_of(id, std::string(500, static_cast<char>(id)))));
    }

    std::string refusal() const {
        const auto bytes = [&] { return read_file(address.file, 1 << 24).value_or("absent"); };
        const std::string before = bytes();
        const std::string error = failure_of(Store::open(address));
        EXPECT_TRUE(bytes() == before);
        return error;
    }

    ScratchFolder folder{"/dev/shm"};
    const StoreAddress address = StoreAddress::in(folder.path());
};

TEST_F(DamagedFile, OneThatIsNoDatabase) {
    folder.write("berth.db", std::string(8192, 'x'));
    EXPECT_THAT(refusal(), HasSubstr("not a database"));
}

TEST_F(DamagedFile, OneOfAnotherProgram) {
    must(must(open_sqlite(address.file))->send("CREATE TABLE recipes (name)"));
    EXPECT_THAT(refusal(), HasSubstr("not Berth's"));
}

TEST_F(DamagedFile, OneThatIsEmptiedIsNotTakenForNew) {
    fill();
    std::filesystem::resize_file(address.file, 0);
    EXPECT_THAT(refusal(), HasSubstr("the store is damaged"));
}

TEST_F(DamagedFile, OneThatIsCutShort) {
    fill();
    std::filesystem::resize_file(address.file, std::filesystem::file_size(address.file) - 8192);
    EXPECT_THAT(refusal(), HasSubstr("the store is damaged"));
}

TEST_F(DamagedFile, OneWithAPageOverwrittenThatNoStartWouldRead) {
    fill();
    const std::size_t place = must(read_file(address.file, 1 << 24)).find(std::string(500, 20));
    std::fstream{address.file}.seekp(static_cast<std::streamoff>(place / 4096 * 4096)) << std::string(4096, 'x');
    EXPECT_THAT(refusal(), HasSubstr("`berth restore FILE`"));
}

TEST_F(DamagedFile, ALogWithoutItsFile) {
    folder.write("berth.db-wal", "the last commits");
    EXPECT_THAT(refusal(), HasSubstr("is missing"));
    EXPECT_EQ(read_file(address.file + "-wal", 100), "the last commits");
}

}  // namespace
}  // namespace berth
