/// One shared copy of each distinct value, found by a key that spells the value out.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace berth {

template <class T>
class Interner {
public:
    Interner() = default;
    Interner(const Interner&) = delete;

    /// `make` is called only if the key is new.
    template <class Make>
    std::shared_ptr<const T> get(std::string_view key, Make make) {
        if (const auto known = values_.find(key); known != values_.end()) return known->second;
        if (values_.size() >= always_kept) sweep();
        return values_.emplace(key, std::make_shared<const T>(make())).first->second;
    }

private:
    // Values that nobody holds stay for a while, since the next job is often like an earlier one.
    static constexpr std::size_t always_kept = 4096;

    /// Looks at two values for each that is added, and so keeps up without ever pausing.
    void sweep() {
        for (int count = 0; count < 2; ++count) {
            if (next_ == values_.end()) next_ = values_.begin();
            next_ = next_->second.use_count() == 1 ? values_.erase(next_) : std::next(next_);
        }
    }

    using Values = std::map<std::string, std::shared_ptr<const T>, std::less<>>;

    Values values_;
    Values::iterator next_ = values_.end();
};

}  // namespace berth
