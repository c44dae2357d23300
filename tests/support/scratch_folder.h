/// A folder that lasts as long as a test.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include <gtest/gtest.h>

#include "base/fd.h"

namespace berth {

class ScratchFolder {
public:
    explicit ScratchFolder(const std::string& parent = testing::TempDir()) : path_{parent + "/berth-XXXXXX"} {
        EXPECT_NE(::mkdtemp(path_.data()), nullptr);
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() { std::filesystem::remove_all(path_); }

    const std::string& path() const { return path_; }

    /// Returns the file's path.
    std::string write(const std::string& name, std::string_view bytes) const {
        std::string file = path_ + "/" + name;
        EXPECT_TRUE(write_file(file, bytes, 0600));
        return file;
    }

private:
    std::string path_;
};

}  // namespace berth
