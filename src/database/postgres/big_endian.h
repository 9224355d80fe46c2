#pragma once

#include <bit>

#include "base/buffer.h"

namespace haul {

template <typename Integer>
Integer LoadBig(const char* from) {
  return std::byteswap(Load<Integer>(from));
}

template <typename Integer>
char* PutBig(char* to, Integer value) {
  return Put(to, std::byteswap(value));
}

}  // namespace haul
