/// The machinery behind convert.cpp: one list of a type's fields serves both directions.
#pragma once

#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include <boost/preprocessor/seq/for_each.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>

#include "api/convert.h"

namespace berth::field_copy {

template <class T>
concept Optional = requires(T value) { value.reset(); };

template <class T>
concept List = requires(T value) { value.emplace_back(); };

/// A value that a message holds as a number or as text, not as a message of its own.
template <class T>
concept Scalar = std::is_scalar_v<T> || std::is_same_v<T, std::string> || std::is_same_v<T, IndexSet> ||
                 requires(T value) { value.count(); } || std::is_same_v<T, Time>;

template <Scalar T>
decltype(auto) to_wire(const T& value) {
    if constexpr (std::is_enum_v<T>)
        return std::to_underlying(value);
    else if constexpr (std::is_same_v<T, IndexSet>)
        return value.to_string();
    else if constexpr (std::is_same_v<T, Time>)
        return value.time_since_epoch().count();
    else if constexpr (requires { value.count(); })
        return value.count();
    else
        return value;
}

template <class Wire, class T>
void from_wire(const Wire& wire, T& value) {
    if constexpr (Optional<T>)
        from_wire(wire, value.emplace());
    else if constexpr (!Scalar<T>)
        decode(wire, value);
    else if constexpr (std::is_same_v<T, IndexSet>)
        value = IndexSet::parse(wire).value_or(IndexSet{});
    else if constexpr (std::is_same_v<T, Time>)
        value = Time{Duration{wire}};
    else
        value = static_cast<T>(wire);
}

/// Writes one member, through `set` if it is a scalar and else into what `open` returns.
template <class T, class Set, class Open>
void put(const T& value, Set set, Open open) {
    if constexpr (Optional<T>) {
        if (value) put(*value, set, open);
    } else if constexpr (Scalar<T>) {
        set(to_wire(value));
    } else if constexpr (!List<T>) {
        encode(value, *open(value));
    } else {
        for (const auto& item : value) {
            if constexpr (Scalar<typename T::value_type>)
                open(value)->Add(std::decay_t<decltype(to_wire(item))>{to_wire(item)});
            else
                encode(item, *open(value)->Add());
        }
    }
}

/// Empty text and `false` are left out, so a member whose default is anything else can never be sent as those.
/// Numbers are always sent, since a struct's defaults may change between releases.
template <class T>
bool is_worth_sending(const T& value) {
    if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, IndexSet>)
        return !value.empty();
    else if constexpr (std::is_same_v<T, bool>)
        return value;
    else
        return true;
}

/// Gives `message` a type that depends on `Tag`, so that a generic lambda is compiled only if it is called.
template <class Tag, class Message>
Message& deferred(Message& message) {
    return message;
}

}  // namespace berth::field_copy

/// Copies the member `name` between `value` and `message`, away from whichever is const.
#define BERTH_FIELD(name)                                                                                       \
    if constexpr (std::is_const_v<std::remove_reference_t<decltype(value)>>) {                                  \
        if (field_copy::is_worth_sending(value.name)) {                                                         \
            field_copy::put(                                                                                    \
                value.name, [&]<class T>(const T& wire) { field_copy::deferred<T>(message).set_##name(wire); }, \
                [&]<class T>(const T&) { return field_copy::deferred<T>(message).mutable_##name(); });          \
        }                                                                                                       \
    } else if constexpr (field_copy::List<decltype(value.name)>) {                                              \
        for (const auto& item : message.name()) field_copy::from_wire(item, value.name.emplace_back());         \
    } else if (message.has_##name()) {                                                                          \
        field_copy::from_wire(message.name(), value.name);                                                      \
    }

#define BERTH_EACH_FIELD(step, unused, name) BERTH_FIELD(name)

/// Defines `encode` and `decode` between `Type` and `proto::Type`, over the members that follow.
#define BERTH_CONVERT(Type, ...)                                                          \
    namespace {                                                                           \
    void copy_##Type(auto& value, auto& message) {                                        \
        BOOST_PP_SEQ_FOR_EACH(BERTH_EACH_FIELD, _, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__)) \
    }                                                                                     \
    }                                                                                     \
    template <>                                                                           \
    void encode(const Type& value, proto::Type& message) {                                \
        copy_##Type(value, message);                                                      \
    }                                                                                     \
    template <>                                                                           \
    void decode(const proto::Type& message, Type& value) {                                \
        copy_##Type(value, message);                                                      \
    }
