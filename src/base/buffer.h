#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace haul {

/// How far past a buffer's end kernels may read or write, so that they need no tail loops.
inline constexpr std::size_t kPadding = 128;

/// A growable array of plain values. Unlike std::vector it leaves new elements uninitialised,
/// and always has kPadding spare bytes after its last one.
template <typename T>
class Array {
 public:
  Array() = default;
  ~Array() = default;
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  Array(Array&& other) noexcept { *this = std::move(other); }
  Array& operator=(Array&& other) noexcept {
    data_ = std::move(other.data_);
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, 0);
    return *this;
  }

  [[nodiscard]] T* data() { return data_.get(); }
  [[nodiscard]] const T* data() const { return data_.get(); }
  [[nodiscard]] T* begin() { return data(); }
  [[nodiscard]] const T* begin() const { return data(); }
  [[nodiscard]] T* end() { return data() + size_; }
  [[nodiscard]] const T* end() const { return data() + size_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  T& operator[](std::size_t index) { return data()[index]; }
  const T& operator[](std::size_t index) const { return data()[index]; }

  void Clear() { size_ = 0; }

  /// Returns room for `count` more elements; SetEnd() says how much of it was used.
  T* Room(std::size_t count) {
    if (size_ + count >= capacity_) Grow(size_ + count + 1);
    return end();
  }
  void SetEnd(const T* new_end) { size_ = static_cast<std::size_t>(new_end - data()); }

  T* Resize(std::size_t count) {
    if (count >= capacity_) Grow(count + 1);
    size_ = count;
    return data();
  }

  void Push(const T& value) {
    *Room(1) = value;
    ++size_;
  }

  void Append(std::span<const T> values) {
    SetEnd(std::ranges::copy(values, Room(values.size())).out);
  }

 private:
  struct Free {
    void operator()(T* memory) const { ::operator delete(memory); }
  };

  void Grow(std::size_t needed) {
    capacity_ = std::max(needed, capacity_ * 2);
    std::unique_ptr<T, Free> larger(
        static_cast<T*>(::operator new(capacity_ * sizeof(T) + kPadding)));
    std::copy_n(data(), size_, larger.get());
    data_ = std::move(larger);
  }

  std::unique_ptr<T, Free> data_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

using Buffer = Array<char>;

inline std::string_view View(const Buffer& buffer) { return {buffer.data(), buffer.size()}; }

inline Buffer BufferOf(std::string_view bytes) {
  Buffer buffer;
  buffer.Append(bytes);
  return buffer;
}

/// Padded memory that stays where it is until Reset(), and is then used again.
class Arena {
 public:
  char* Allocate(std::size_t size) {
    if (used_ == blocks_.size()) blocks_.emplace_back();
    Buffer& block = blocks_[used_++];
    block.Clear();
    return block.Room(size);
  }
  void Reset() { used_ = 0; }

 private:
  std::vector<Buffer> blocks_;
  std::size_t used_ = 0;
};

/// Reads a value from memory of any alignment.
template <typename T>
T Load(const void* from) {
  T value;
  std::memcpy(static_cast<void*>(&value), from, sizeof(T));
  return value;
}

/// Writes a value to memory of any alignment, and returns the position after it.
template <typename T>
char* Put(char* to, const T& value) {
  std::memcpy(to, &value, sizeof(T));
  return to + sizeof(T);
}

/// Copies between padded buffers. Short texts take one move and no branch on their length.
inline char* CopyPadded(std::string_view text, char* to) {
  constexpr std::size_t kStride = 32;
  const char* from = text.data();
  std::memcpy(to, from, kStride);
  for (std::size_t done = kStride; done < text.size(); done += kStride) {
    std::memcpy(to + done, from + done, kStride);
  }
  return to + text.size();
}

}  // namespace haul
