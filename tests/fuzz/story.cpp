#include "fuzz/story.h"

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/text_format.h>

#include "base/fd.h"

namespace berth::fuzz {
namespace {

namespace pb = google::protobuf;

struct Schema {
    Schema() {
        pb::FileDescriptorSet files;
        files.ParseFromString(read_file(BERTH_STORY_DESCRIPTORS, 1 << 20).value());
        for (const pb::FileDescriptorProto& file : files.file()) pool.BuildFile(file);
        story = factory.GetPrototype(pool.FindMessageTypeByName("berth.fuzz.Story"));
    }

    pb::DescriptorPool pool;
    pb::DynamicMessageFactory factory;
    const pb::Message* story;
};

}  // namespace

std::unique_ptr<pb::Message> read_story(std::string_view text) {
    static const Schema schema;
    std::unique_ptr<pb::Message> story{schema.story->New()};
    if (!pb::TextFormat::ParseFromString(std::string{text}, story.get())) story->Clear();
    return story;
}

std::string write_story(const pb::Message& story) { return story.ShortDebugString(); }

}  // namespace berth::fuzz
