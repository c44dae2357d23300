/// What the standard containers take several steps to do.
#pragma once

#include <algorithm>
#include <functional>

namespace berth {

/// Null if the map lacks the key.
template <class Map>
auto* find_in(Map& map, const typename Map::key_type& key) {
    const auto place = map.find(key);
    return place == map.end() ? nullptr : &place->second;
}

template <class Vector, class Less = std::ranges::less>
void sort_and_unique(Vector& items, Less less = {}) {
    std::ranges::sort(items, less);
    items.erase(std::ranges::unique(items).begin(), items.end());
}

}  // namespace berth
