/// Owns something for each of up to millions of jobs, in the order of their ids.
///
/// A hash table would stop the controller each time that it grew, and a tree misses the cache several
/// times on the way down. Jobs' ids are mostly neighbours, so an id's digits name a book, a page and a slot.
#pragma once

#include <array>
#include <memory>
#include <ranges>
#include <utility>
#include <vector>

#include "base/ids.h"
#include "base/invariant.h"

namespace berth {

template <class T>
class JobMap {
public:
    T* find(JobId id) const {
        const Digits at{id};
        const Book* const book = at.book < books_.size() ? books_[at.book].get() : nullptr;
        const Page* const page = book != nullptr ? book->slots[at.page].get() : nullptr;
        return page != nullptr ? page->slots[at.slot].get() : nullptr;
    }

    T& add(JobId id, std::unique_ptr<T> value) {
        const Digits at{id};
        if (at.book >= books_.size()) books_.resize(at.book + 1);
        std::unique_ptr<Book>& book = books_[at.book];
        if (!book) book = std::make_unique<Book>();
        if (!book->slots[at.page]) book->put(at.page, std::make_unique<Page>());
        ++size_;
        return book->slots[at.page]->put(at.slot, std::move(value));
    }

    /// Null if it has none.
    std::unique_ptr<T> take(JobId id) {
        if (find(id) == nullptr) return nullptr;
        const Digits at{id};
        std::unique_ptr<Book>& book = books_[at.book];
        std::unique_ptr<T> value = book->slots[at.page]->take(at.slot);
        --size_;
        if (book->slots[at.page]->used == 0) book->take(at.page);
        if (book->used == 0) book.reset();
        return value;
    }

    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }

    /// Visits (id, value) from `first` on, while that returns true. It must add and take nothing.
    template <class Visit>
    void visit_from(JobId first, Visit visit) const {
        for (Digits at{first}; at.book < books_.size(); ++at.book, at.page = at.slot = 0) {
            for (const Book* const book = books_[at.book].get(); book && at.page < radix; ++at.page, at.slot = 0) {
                for (const Page* const page = book->slots[at.page].get(); page && at.slot < radix; ++at.slot) {
                    if (page->slots[at.slot] && !visit(at.id(), *page->slots[at.slot])) return;
                }
            }
        }
    }

    /// Adding or taking any ends the view.
    auto values() const {
        namespace views = std::views;
        const auto filled = views::filter([](const auto& slot) { return slot != nullptr; });
        const auto slots = views::transform([](const auto& rack) -> const auto& { return rack->slots; });
        const auto contents = filled | slots | views::join;
        return contents(contents(books_)) | filled |
               views::transform([](const std::unique_ptr<T>& slot) -> const T& { return *slot; });
    }

private:
    static constexpr std::uint32_t radix = 127;  // With the count, a rack takes a kibibyte.

    struct Digits {
        std::uint32_t book;
        std::uint32_t page;
        std::uint32_t slot;

        explicit Digits(JobId id)
            : book{std::to_underlying(id) / radix / radix},
              page{std::to_underlying(id) / radix % radix},
              slot{std::to_underlying(id) % radix} {}
        JobId id() const { return JobId{(book * radix + page) * radix + slot}; }
    };

    template <class Item>
    struct Rack {
        std::size_t used = 0;
        std::array<std::unique_ptr<Item>, radix> slots;

        Item& put(std::uint32_t place, std::unique_ptr<Item> item) {
            BERTH_ASSERT(!slots[place]);
            ++used;
            return *(slots[place] = std::move(item));
        }
        std::unique_ptr<Item> take(std::uint32_t place) {
            --used;
            return std::move(slots[place]);
        }
    };
    using Page = Rack<T>;
    using Book = Rack<Page>;

    std::vector<std::unique_ptr<Book>> books_;  // Two mebibytes for the highest id.
    std::size_t size_ = 0;
};

}  // namespace berth
