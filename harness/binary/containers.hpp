#pragma once

#include "binary/code_object.hpp"

#include <functional>
#include <string>
#include <vector>

namespace residency::binary {

/// A part of a file that can be read by itself: a code object, or a compressed bundle of them.
struct Piece {
  std::string where; ///< "scan.o, bundle 2, gfx90a". Empty for the whole file.
  Bytes bytes;
};

struct Pieces {
  std::vector<Piece> found;
  std::vector<std::string>
      problems; ///< Each names the part. Damage to one does not hide the others.
};

/// Looks through a code object, a bundle, a host binary or an archive, without touching the code.
/// Any other kind of file has no pieces and no problems.
Pieces find_pieces(Bytes file);

/// Calls `visit` for each code object in the piece, whose names last only for that call. Returns
/// the problems.
std::vector<std::string> read_piece(const Piece &piece,
                                    const std::function<void(const CodeObject &)> &visit);

} // namespace residency::binary
