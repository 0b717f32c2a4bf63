// Finds and adds `alephlistener` in a database's list of listeners.

#pragma once

#include <algorithm>
#include <memory>
#include <string_view>
#include <vector>

#include "plugin/listener/listener.h"

namespace aleph::internal {

// Leaves exactly one `alephlistener` in the list: the first that is there, or
// else a new one at the end. Throws std::bad_alloc, and then changes nothing.
inline void EnsureOneListener(
    std::vector<std::shared_ptr<rocks::EventListener>>& list) {
  // Goes by name, because the listener may come from another copy of the plugin
  // in this process, and RocksDB may be built without RTTI.
  const auto is_ours = [](const auto& one) {
    return one != nullptr && std::string_view(one->Name()) == kListenerId;
  };
  const auto first = std::find_if(list.begin(), list.end(), is_ours);
  if (first == list.end()) {
    list.push_back(MakeListener());
  } else {
    list.erase(std::remove_if(first + 1, list.end(), is_ours), list.end());
  }
}

}  // namespace aleph::internal
