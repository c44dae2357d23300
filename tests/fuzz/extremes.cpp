#include "fuzz/extremes.h"

#include <functional>
#include <limits>

#include "fuzz/story.h"

namespace berth::fuzz {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;
using Note = std::function<void()>;

template <class Number>
void try_number(pb::Message& message, const Field* field, const Note& note,
                void (pb::Reflection::*set)(pb::Message*, const Field*, Number) const) {
    using Limits = std::numeric_limits<Number>;
    const Number odd = Limits::has_quiet_NaN ? Limits::quiet_NaN() : Number{17};  // Beyond most enumerations.
    for (const Number number : {Limits::lowest(), Limits::max(), odd}) {
        (message.GetReflection()->*set)(&message, field, number);
        note();
    }
}

/// Calls `note` after each change, and leaves the message as it was.
void try_fields(pb::Message& message, const Note& note) {
    const pb::Reflection& fields = *message.GetReflection();
    const std::unique_ptr<pb::Message> original{message.New()};
    original->CopyFrom(message);
    for (int place = 0; place < message.GetDescriptor()->field_count(); ++place) {
        const Field* const field = message.GetDescriptor()->field(place);
        if (field->containing_oneof() != nullptr && !fields.HasField(message, field)) continue;
        if (field->is_repeated()) {
            if (field->cpp_type() != Field::CPPTYPE_MESSAGE) continue;
            for (int item = 0; item < fields.FieldSize(message, field); ++item)
                try_fields(*fields.MutableRepeatedMessage(&message, field, item), note);
            continue;
        }
        switch (field->cpp_type()) {
            case Field::CPPTYPE_INT32: try_number(message, field, note, &pb::Reflection::SetInt32); break;
            case Field::CPPTYPE_UINT32: try_number(message, field, note, &pb::Reflection::SetUInt32); break;
            case Field::CPPTYPE_INT64: try_number(message, field, note, &pb::Reflection::SetInt64); break;
            case Field::CPPTYPE_UINT64: try_number(message, field, note, &pb::Reflection::SetUInt64); break;
            case Field::CPPTYPE_DOUBLE: try_number(message, field, note, &pb::Reflection::SetDouble); break;
            case Field::CPPTYPE_MESSAGE: try_fields(*fields.MutableMessage(&message, field), note); break;
            default: continue;
        }
        message.CopyFrom(*original);
    }
}

}  // namespace

std::vector<std::string> extremes_of(std::string_view text) {
    const std::unique_ptr<pb::Message> story = read_story(text);
    std::vector<std::string> stories;
    try_fields(*story, [&] { stories.push_back(write_story(*story)); });
    return stories;
}

}  // namespace berth::fuzz
