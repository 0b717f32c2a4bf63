// aleph's own release. CMakeLists.txt reads the project's version from here.

#pragma once

namespace aleph::internal {

// A process can have two copies of the plugin, such as one that is linked and
// one that is preloaded. They use each other's objects, so they must be of one
// release. Each policy and memtable factory answers IsInstanceOf() to this
// name.
inline constexpr char kAlephRelease[] = "aleph 1.2.0";

}  // namespace aleph::internal
