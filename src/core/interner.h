/// One shared copy of each distinct value, found by a key that spells the value out.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <unordered_map>

namespace berth {

template <class T>
class Interner {
public:
    /// `make` is called only if the key is new.
    template <class Make>
    std::shared_ptr<const T> get(std::string key, Make make) {
        if (const auto known = values_.find(key); known != values_.end()) return known->second;
        if (values_.size() >= sweep_at_) {
            std::erase_if(values_, [](const auto& entry) { return entry.second.use_count() == 1; });
            sweep_at_ = std::max(least_sweep, 2 * values_.size());
        }
        return values_.emplace(std::move(key), std::make_shared<const T>(make())).first->second;
    }

private:
    // Values that nobody holds stay for a while, since the next job is often like the last.
    static constexpr std::size_t least_sweep = 256;

    std::unordered_map<std::string, std::shared_ptr<const T>> values_;
    std::size_t sweep_at_ = least_sweep;
};

}  // namespace berth
