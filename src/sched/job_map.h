/// Owns something for each of up to millions of jobs, in the order of their ids.
///
/// A hash table would stop the controller each time that it grew, and a tree misses the cache several
/// times on the way down. Jobs' ids are mostly neighbours, so this is a small tree of pages.
#pragma once

#include <absl/container/btree_map.h>

#include <array>
#include <memory>
#include <ranges>
#include <utility>

#include "base/ids.h"
#include "base/invariant.h"

namespace berth {

template <class T>
class JobMap {
public:
    T* find(JobId id) const {
        const auto page = pages_.find(page_of(id));
        return page == pages_.end() ? nullptr : page->second->slots[slot_of(id)].get();
    }

    T& add(JobId id, std::unique_ptr<T> value) {
        std::unique_ptr<Page>& page = pages_[page_of(id)];
        if (!page) page = std::make_unique<Page>();
        std::unique_ptr<T>& slot = page->slots[slot_of(id)];
        BERTH_ASSERT(!slot);
        ++page->used;
        ++size_;
        return *(slot = std::move(value));
    }

    /// Null if it has none.
    std::unique_ptr<T> take(JobId id) {
        const auto page = pages_.find(page_of(id));
        if (page == pages_.end() || !page->second->slots[slot_of(id)]) return nullptr;
        std::unique_ptr<T> value = std::move(page->second->slots[slot_of(id)]);
        --size_;
        if (--page->second->used == 0) pages_.erase(page);
        return value;
    }

    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }

    /// Visits (id, value) from `first` on, while that returns true. It must add and take nothing.
    template <class Visit>
    void visit_from(JobId first, Visit visit) const {
        for (const auto& [number, page] : std::ranges::subrange{pages_.lower_bound(page_of(first)), pages_.end()}) {
            for (std::uint32_t slot = number == page_of(first) ? slot_of(first) : 0; slot < page_size; ++slot) {
                if (page->slots[slot] && !visit(JobId{number * page_size + slot}, *page->slots[slot])) return;
            }
        }
    }

    /// Adding or taking any ends the view.
    auto values() const {
        namespace views = std::views;
        return views::transform(pages_, [](const auto& page) -> const auto& { return page.second->slots; }) |
               views::join | views::filter([](const std::unique_ptr<T>& slot) { return slot != nullptr; }) |
               views::transform([](const std::unique_ptr<T>& slot) -> const T& { return *slot; });
    }

private:
    static constexpr std::uint32_t page_size = 127;  // With the count, a kibibyte.

    struct Page {
        std::size_t used = 0;
        std::array<std::unique_ptr<T>, page_size> slots;
    };

    static std::uint32_t page_of(JobId id) { return std::to_underlying(id) / page_size; }
    static std::uint32_t slot_of(JobId id) { return std::to_underlying(id) % page_size; }

    absl::btree_map<std::uint32_t, std::unique_ptr<Page>> pages_;
    std::size_t size_ = 0;
};

}  // namespace berth
