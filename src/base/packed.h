/// An unchanging value that is shared, and kept as the bytes of its message until someone reads it. A
/// million waiting jobs are seldom read, and take a fifth of the room that way.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

namespace berth {

template <class T>
class Packed;

template <class T>
class Unpacker {
public:
    virtual ~Unpacker() = default;
    virtual T unpack(const Packed<T>& packed) = 0;
};

/// Any thread may copy one, drop it or read its bytes. All else is for one thread.
template <class T>
class Packed {
public:
    Packed() = default;
    /// The unpacker must last for as long as the value is read.
    Packed(std::string_view bytes, Unpacker<T>& unpacker)
        : cell_{new(::operator new(sizeof(Cell) + bytes.size()))
                    Cell{.size = static_cast<std::uint32_t>(bytes.size()), .unpacker = &unpacker}} {
        std::ranges::copy(bytes, cell_->bytes());
    }
    Packed(std::string_view bytes, Unpacker<T>& unpacker, T value) : Packed{bytes, unpacker} {
        cell_->value = std::make_unique<const T>(std::move(value));
    }
    Packed(const Packed& other) : cell_{other.cell_} {
        if (cell_ != nullptr) cell_->uses.fetch_add(1, std::memory_order_relaxed);
    }
    Packed(Packed&& other) noexcept : cell_{std::exchange(other.cell_, nullptr)} {}
    Packed& operator=(Packed other) noexcept {
        std::swap(cell_, other.cell_);
        return *this;
    }
    ~Packed() {
        if (cell_ == nullptr || cell_->uses.fetch_sub(1, std::memory_order_acq_rel) > 1) return;
        std::destroy_at(cell_);
        ::operator delete(cell_);
    }

    const T& operator*() const {
        if (!cell_->value) cell_->value = std::make_unique<const T>(cell_->unpacker->unpack(*this));
        return *cell_->value;
    }
    const T* operator->() const { return &**this; }

    std::string_view bytes() const { return {cell_->bytes(), cell_->size}; }

    bool is_unpacked() const { return cell_->value != nullptr; }
    /// Leaves only the bytes, for every copy. References to the value then dangle.
    void fold() const { cell_->value.reset(); }
    /// Returns whether it had another.
    bool entrust(Unpacker<T>& unpacker) const { return std::exchange(cell_->unpacker, &unpacker) != &unpacker; }

private:
    /// The bytes follow it, in the same allocation.
    struct Cell {
        std::atomic<std::uint32_t> uses = 1;
        std::uint32_t size = 0;
        Unpacker<T>* unpacker = nullptr;
        std::unique_ptr<const T> value;

        char* bytes() { return reinterpret_cast<char*>(this + 1); }
    };

    Cell* cell_ = nullptr;
};

}  // namespace berth
