#include "fuzz/mutation.h"

#include <array>
#include <limits>
#include <random>

#include "fuzz/story.h"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);  // NOLINT

namespace berth::fuzz {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;

constexpr auto edges = std::to_array<std::int64_t>(
    {-1, 60, 3600, 5001, 65536, 1'893'456'000, 1'893'459'600, 0x7fffffff, 0x80000000, 0xfffffffe, 0xffffffff, 1LL << 36,
     1LL << 44, std::numeric_limits<std::int64_t>::max(), std::numeric_limits<std::int64_t>::min()});
constexpr auto reals = std::to_array<double>(
    {0, 0.5, -1, 1e300, std::numeric_limits<double>::infinity(), std::numeric_limits<double>::quiet_NaN()});
constexpr auto words = std::to_array<std::string_view>(
    {"",      "ALL",       "n1",        "n[1-2]", "g1",     "main",   "quick",     "main,quick",
     "alice", "bob",       "root",      "lab",    "normal", "gold",   "cpu",       "gres/gpu",
     "gpu:1", "V100:2",    "2",         "matlab", "a",      "[a|b]",  "[a*1&b*1]", "0-9:2",
     "1-3%1", "afterok:1", "singleton", "batch",  "0",      "course", "/"});

class Mutator {
public:
    explicit Mutator(std::uint32_t seed) : random_{seed} {}

    int below(std::size_t bound) { return static_cast<int>(random_() % bound); }

    /// Mostly goes down into what is there already.
    void change(pb::Message& message) {
        const pb::Reflection& fields = *message.GetReflection();
        const pb::Descriptor& type = *message.GetDescriptor();
        if (type.field_count() == 0) return;
        std::vector<const Field*> present;
        fields.ListFields(message, &present);
        const bool is_new = present.empty() || below(type.oneof_decl_count() > 0 ? 10 : 3) == 0;
        const Field* const field = is_new ? type.field(below(type.field_count())) : present[below(present.size())];
        if (!field->is_repeated()) return below(20) == 0 ? fields.ClearField(&message, field) : set(message, field);

        const int size = fields.FieldSize(message, field);
        if (size == 0 || below(8) == 0) {
            add(message, field);
            fields.SwapElements(&message, field, size, below(size + 1));
        } else if (field->cpp_type() == Field::CPPTYPE_MESSAGE && below(12) != 0) {
            change(*fields.MutableRepeatedMessage(&message, field, below(size)));
        } else {
            fields.SwapElements(&message, field, size - 1, below(size));
            fields.RemoveLast(&message, field);
        }
    }

private:
    std::int64_t number() { return below(3) == 0 ? edges[below(edges.size())] : below(20); }

    std::string text(std::string old) {
        if (old.size() < 8 && below(3) != 0) return std::string{words[below(words.size())]};
        const std::size_t size = old.size();
        old.resize(size + 30);
        old.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(old.data()), size, old.size()));  // NOLINT
        return old;
    }

    void set(pb::Message& message, const Field* field) {
        const pb::Reflection& fields = *message.GetReflection();
        switch (field->cpp_type()) {
            case Field::CPPTYPE_INT32: return fields.SetInt32(&message, field, static_cast<std::int32_t>(number()));
            case Field::CPPTYPE_UINT32: return fields.SetUInt32(&message, field, static_cast<std::uint32_t>(number()));
            case Field::CPPTYPE_INT64: return fields.SetInt64(&message, field, number());
            case Field::CPPTYPE_UINT64: return fields.SetUInt64(&message, field, static_cast<std::uint64_t>(number()));
            case Field::CPPTYPE_DOUBLE: return fields.SetDouble(&message, field, reals[below(reals.size())]);
            case Field::CPPTYPE_BOOL: return fields.SetBool(&message, field, below(4) != 0);
            case Field::CPPTYPE_STRING:
                return fields.SetString(&message, field, text(fields.GetString(message, field)));
            case Field::CPPTYPE_ENUM:
                return fields.SetEnum(&message, field,
                                      field->enum_type()->value(below(field->enum_type()->value_count())));
            default: return change(*fields.MutableMessage(&message, field));
        }
    }

    void add(pb::Message& message, const Field* field) {
        const pb::Reflection& fields = *message.GetReflection();
        switch (field->cpp_type()) {
            case Field::CPPTYPE_UINT32: return fields.AddUInt32(&message, field, static_cast<std::uint32_t>(number()));
            case Field::CPPTYPE_STRING: return fields.AddString(&message, field, text(""));
            default: return change(*fields.AddMessage(&message, field));
        }
    }

    std::mt19937 random_;
};

}  // namespace

std::string mutate_story(std::string_view text, std::uint32_t seed) {
    const std::unique_ptr<pb::Message> story = read_story(text);
    Mutator mutator{seed};
    // A run is slow beside a change, so it gets several.
    for (int left = 1 + mutator.below(6); left > 0; --left) mutator.change(*story);
    return write_story(*story);
}

std::string splice_stories(std::string_view first, std::string_view second, std::uint32_t seed) {
    const std::unique_ptr<pb::Message> story = read_story(first);
    const std::unique_ptr<pb::Message> other = read_story(second);
    const pb::Reflection& fields = *story->GetReflection();
    const Field* const scenes = story->GetDescriptor()->field(0);
    Mutator mutator{seed};
    for (int cut = mutator.below(fields.FieldSize(*story, scenes) + 1) / 2; cut > 0; --cut)
        fields.RemoveLast(story.get(), scenes);
    const int size = fields.FieldSize(*other, scenes);
    for (int i = mutator.below(size + 1); i < size; ++i)
        fields.AddMessage(story.get(), scenes)->CopyFrom(fields.GetRepeatedMessage(*other, scenes, i));
    return write_story(*story);
}

}  // namespace berth::fuzz
