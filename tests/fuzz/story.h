/// Stories of story.proto. Berth's own messages have no reflection, so these are made from their descriptors.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <google/protobuf/message.h>

namespace berth::fuzz {

/// Empty if the text is no story.
std::unique_ptr<google::protobuf::Message> read_story(std::string_view text);

std::string write_story(const google::protobuf::Message& story);

}  // namespace berth::fuzz
