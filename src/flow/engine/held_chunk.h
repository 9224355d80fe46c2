#pragma once

#include <vector>

#include "flow/engine/vector.h"

namespace haul::flow {

/// A chunk that is filled before DuckDB may see its rows.
class HeldChunk {
 public:
  /// With the types of `model`.
  explicit HeldChunk(const Chunk& model) {
    const duck::Api& api = duck::Calls();
    std::vector<duck::LogicalType> owned;
    std::vector<duck::Handle> types;
    for (std::size_t i = 0; i < model.columns(); ++i) {
      duck::Handle vector = api.data_chunk_get_vector(model.handle_, i);
      types.push_back(owned.emplace_back(api.vector_get_column_type(vector)).get());
    }
    chunk_ = Owned(api.create_data_chunk(types.data(), types.size()));
  }

  [[nodiscard]] Chunk view() const { return Chunk(chunk_.get()); }

  void Clear() {
    duck::Calls().data_chunk_reset(chunk_.get());
    rows = 0;
  }

  /// Makes `other` show these rows, without copying them, until Clear().
  void LendTo(const Chunk& other) const {
    const duck::Api& api = duck::Calls();
    for (std::size_t i = 0; i < other.columns(); ++i) {
      api.vector_reference_vector(api.data_chunk_get_vector(other.handle_, i),
                                  api.data_chunk_get_vector(chunk_.get(), i));
    }
  }

  std::size_t rows = 0;

 private:
  using Owned = duck::Owned<&duck::Api::destroy_data_chunk>;

  Owned chunk_;
};

}  // namespace haul::flow
